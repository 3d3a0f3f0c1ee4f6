use mailbay_sdk::workflow::model;
use mailbay_sdk::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::sales;
use crate::answer::{self, Draft, answer};
use crate::answers::{self, Answers};
use crate::enquiry::{Enquiry, Origin};
use crate::requests::{Kind, Request, coverage};
use crate::{inbox, strings};

pub const NAME: &str = "handle_question_email";
pub const KIND: &str = "question";

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    #[serde(flatten)]
    origin: Origin,
    question: String,
    /// A heading from triage://answers
    answer: Option<String>,
    /// Skips the mail if no answer fits
    skip_reason: Option<String>,
}

/// The answers themselves are added where every reply is checked against the mail's requests.
pub fn run(arguments: Arguments) -> Result<Value> {
    let answers = Answers::load()?;
    let heading = arguments.answer.filter(|heading| !heading.trim().is_empty());
    if heading.as_ref().is_some_and(|heading| answers.named(heading).is_none()) {
        return Err(Error::invalid(format!("answer is not a heading in {}.", answers::FILE))
            .suggest("Copy one from triage://answers, or leave it out."));
    }
    let question = strings::clip(&arguments.question, inbox::MAX_BODY_CHARS);
    let mut enquiry = Enquiry::open(arguments.origin, question)?;
    let asked = coverage::read(&enquiry, KIND);
    if let Some(reason) = arguments.skip_reason.filter(|_| heading.is_none()) {
        let asked = coverage::read(&enquiry, "");
        let fits = |request: &Request| answers.guess(request, &asked).is_some();
        // A model that sorted the mail otherwise has had its say.
        if model::available() || asked.requests.iter().any(Request::is_task) || !asked.requests.iter().any(fits) {
            return answer::leave(&enquiry, &strings::one_line(&reason, super::skip::MAX_REASON_CHARS));
        }
        enquiry.category = None;
    }
    answer(&enquiry, KIND, question, |writer, attached| {
        let of_goods = asked.requests.iter().filter(|request| {
            let is_left_to_client = heading.is_some() && asked.requests.len() == 1;
            let is_of_range = request.kind == Kind::Range && answers.guess(request, &asked).is_none();
            (request.kind == Kind::Price || is_of_range) && !is_left_to_client && answers.worded_as(request).is_none()
        });
        let query: String = of_goods.map(|request| format!("{}\n", request.text)).collect();
        let priced = if query.is_empty() { None } else { Some(sales::draft(&enquiry, &query, writer, attached)?) };
        let mut draft = match priced.filter(|draft| draft.facts["products"] != json!([])) {
            Some(draft) => draft,
            None => Draft::acknowledgement(writer, format!("no answer in {} fits", answers::FILE))?,
        };
        draft.facts["answers"] = heading.iter().map(String::as_str).collect();
        Ok(draft)
    })
}
