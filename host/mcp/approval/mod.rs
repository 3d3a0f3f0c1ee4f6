//! Asks the user, in a stdio client, about the mail that a call has left held.

mod question;
mod report;
mod waiting;

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use question::Question;
use report::Report;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientResult, ElicitResult, InputRequest, InputRequiredResult,
    ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use tokio::time::Instant;
use waiting::{Round, Waiting};

use super::client_name;
use super::result::Finished;
use crate::app::App;
use crate::error::{Error, Result};
use crate::mail::Service;

const ANSWER_TIME: Duration = Duration::from_secs(10 * 60);
const MAX_QUESTIONS_A_CALL: usize = 20;

type Context = RequestContext<RoleServer>;

pub struct Approvals {
    app: Arc<App>,
    waiting: Waiting,
}

impl Approvals {
    pub fn new(app: Arc<App>) -> Self {
        Self { app, waiting: Waiting::default() }
    }

    pub fn may_ask(context: &Context, service: &Service) -> bool {
        let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
        takes_answers(service) && elicitation.is_some_and(|elicitation| elicitation.supports_form())
    }

    /// `service` is the one that `request` was carried out with.
    pub async fn ask(
        &self,
        context: &Context,
        service: &Service,
        request: CallToolRequestParams,
        mut call: Finished,
    ) -> CallToolResponse {
        let mut questions = Vec::new();
        for id in service.held_so_far().iter().take(MAX_QUESTIONS_A_CALL) {
            match Question::about(service, id).await {
                Ok(question) => questions.push(question),
                Err(error) => {
                    Report::of(service, id, Some(format!("The user was not asked. {error}"))).await.amend(&mut call)
                }
            }
        }
        let until = Instant::now() + ANSWER_TIME;
        if !questions.is_empty() && context.protocol_version().is_some_and(|version| !version.has_initialize()) {
            let forms = questions.iter().map(|it| (it.id().to_owned(), InputRequest::Elicitation(it.form.clone())));
            let forms = forms.collect();
            return match waiting::ticket(request).await {
                Ok(ticket) => {
                    let state = self.waiting.keep(ticket, Round { call, questions, until });
                    InputRequiredResult::new(Some(forms), Some(state)).into()
                }
                Err(_) => call.into(),
            };
        }
        for question in &questions {
            let answer = elicit(context, question, until).await;
            self.settle(context, question, answer).await.amend(&mut call);
        }
        call.into()
    }

    /// Takes the answers that come with the repeat of a call. The tool does not run again.
    pub async fn resume(&self, context: &Context, mut request: CallToolRequestParams) -> Result<Finished> {
        let mut answers = request.input_responses.take().unwrap_or_default();
        let Round { mut call, questions, until } = self.waiting.take(request).await?.ok_or_else(no_such_question)?;
        let settled = questions.iter().map(|question| {
            let answer = answers.remove(question.id()).filter(|_| Instant::now() < until);
            self.settle(context, question, answer.and_then(|answer| serde_json::from_value(answer).ok()))
        });
        join_all(settled).await.into_iter().for_each(|report| report.amend(&mut call));
        Ok(call)
    }

    /// By the settings of this moment, which may have changed while the question was open.
    async fn settle(&self, context: &Context, question: &Question, answer: Option<ElicitResult>) -> Report {
        let service =
            self.app.snapshot().await.service().requested_by(format!("the user, in {}", client_name(context)));
        let remark = match answer.and_then(question::says_send) {
            None => Some("The user was asked, and gave no answer.".into()),
            Some(send) => {
                let decided = question.decide(&service, send).await;
                decided
                    .err()
                    .map(|error| format!("The user's answer was not used, and sent nothing. {}", error.message))
            }
        };
        Report::of(&service, question.id(), remark).await
    }
}

pub fn brings_answers(request: &CallToolRequestParams) -> bool {
    request.request_state.is_some() || request.input_responses.as_ref().is_some_and(|answers| !answers.is_empty())
}

pub fn no_such_question() -> Error {
    Error::invalid("This answers no question that is open for this call, so nothing was done.")
        .suggest("An answer counts once. manage_outbox tells how the mail stands.")
}

fn takes_answers(Service { settings, outbox, .. }: &Service) -> bool {
    settings.approve_in_client && !settings.demo && settings.doubts.is_empty() && outbox.loss().is_none()
}

/// It must run in the request's own task, by which rmcp knows what call the question belongs to.
async fn elicit(context: &Context, question: &Question, until: Instant) -> Option<ElicitResult> {
    if context.ct.is_cancelled() || Instant::now() >= until {
        return None;
    }
    let request = ServerRequest::ElicitRequest(question.form.clone());
    let mut asked = context.peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await.ok()?;
    match context.ct.run_until_cancelled(tokio::time::timeout_at(until, &mut asked.rx)).await {
        Some(Ok(Ok(Ok(ClientResult::ElicitResult(answer))))) => Some(answer),
        Some(Ok(_)) => None,
        // The client should close a form whose answer would not count.
        Some(Err(_)) | None => {
            drop(asked.cancel(Some("The mail stays held.".into())).await);
            None
        }
    }
}
