//! Holds a tool's draft against all that the mail asks. It adds the shop's answers, and leaves the rest to a person.

use mailbay_sdk::Result;
use mailbay_sdk::workflow::model;
use serde_json::{Value, json};

use super::cues::{Plain, WORDS};
use super::priced::Priced;
use super::{Asked, Kind, Request};
use crate::answer::Draft;
use crate::answers::Answers;
use crate::answers::general::GENERAL;
use crate::answers::picking::{Pick, Picker};
use crate::attachments::Attachment;
use crate::business::replies::Writer;
use crate::enquiry::Enquiry;
use crate::tools::question;
use crate::{config, strings};

const MAX_QUESTIONS: usize = 10;
const MAX_QUESTION_CHARS: usize = 200;

/// What a draft does for the mail.
struct Reach {
    /// For each request, whether the draft deals with it.
    covered: Vec<bool>,
    /// Otherwise it says nothing, or something that nobody asked for.
    is_wanted: bool,
}

/// Also gives the kind of reply that it has become.
pub fn complete<'a>(
    enquiry: &Enquiry,
    kind: &'a str,
    writer: &Writer,
    attached: &[Attachment],
    mut draft: Draft,
) -> Result<(Draft, &'a str)> {
    let asked = read(enquiry, kind);
    let answers = Answers::load().unwrap_or_default();
    let Reach { mut covered, mut is_wanted } = reach(enquiry, kind, &asked, &draft, writer)?;
    let has_prices = draft.facts["products"].get(0).is_some();
    // The products may be those of an attached order.
    is_wanted |= has_prices && !attached.is_empty() && !asked.has(Kind::Change);
    let is_complaint = kind == "support" && is_wanted;

    let named = draft.facts["answers"][0].as_str().and_then(|heading| answers.named(heading));
    let is_open = |&at: &usize| !covered[at] || answers.worded_as(&asked.requests[at]).is_some();
    let open: Vec<usize> = (0..covered.len()).filter(is_open).filter(|_| !is_complaint).collect();
    let picker = Picker { answers: &answers, enquiry, asked: &asked, named, has_attachments: !attached.is_empty() };
    let picks = picker.pick(&open, !is_wanted && !asked.has(Kind::Change) && !asked.has(Kind::Order))?;
    for pick in &picks {
        covered[pick.request] = !pick.is_partial && !asked.requests[pick.request].is_task();
    }
    // "How much is delivery?" gets the shop's answer, and not also the price of a delivery bag.
    is_wanted &= kind != "sales" || picks.is_empty() || picks.len() < covered.len();
    let left: Vec<&Request> = asked.requests.iter().zip(covered).filter(|(_, is)| !is).map(|(it, _)| it).collect();

    if !is_wanted {
        let reason = draft.left_because.take().filter(|_| picks.is_empty());
        let reason = reason.or_else(|| picks.is_empty().then(|| "triage could not tell what it asks for".into()));
        let mut facts = draft.facts.take();
        if let Some(facts) = facts.as_object_mut().filter(|_| !picks.is_empty()) {
            facts.retain(|name, _| !["notPriced", "whyNotPriced"].contains(&name.as_str()));
        }
        for (name, nothing) in [("products", json!([])), ("meetingTime", Value::Null)] {
            facts.get_mut(name).into_iter().for_each(|fact| *fact = nothing.clone());
        }
        draft = Draft { text: writer.acknowledge()?, left_because: reason, facts, ..Draft::default() };
    }
    let task = left.iter().find(|request| request.is_task()).filter(|_| !is_complaint);
    // A draft that leaves something says so itself, and so does the reply to a complaint.
    let must_tell = !left.is_empty() && draft.left_because.is_none() && !is_complaint;
    if !picks.is_empty() || task.is_some() || must_tell {
        let own = is_wanted.then_some(draft.text.as_str());
        draft.text = compose(writer, own, &picks, task.copied(), !left.is_empty())?;
    }
    let unanswered = left.first().map(|request| format!("this got no answer: \"{}\"", quoted(request)));
    draft.left_because = task.map(|task| reason_for(task)).or(draft.left_because).or(unanswered);

    // An order is often only implied.
    let is_unclear = asked.has_loose_end() || (asked.requests.is_empty() && enquiry.id.is_some());
    if has_prices && is_wanted && is_unclear && draft.left_because.is_none() {
        draft.text = promise_the_rest(writer, &draft.text)?;
        draft.left_because = Some("it may want more than prices".into());
    }
    if let Some(guess) = picks.iter().find(|pick| pick.is_guess) {
        draft.hold = Some(format!("The answer “{}” is a guess.", guess.answer.heading()));
    }
    if !picks.is_empty() {
        draft.facts["answers"] = picks.iter().map(|pick| pick.answer.heading()).collect();
    }
    let is_question = |request: &&&Request| !request.is_task() && (!is_complaint || request.text.contains(['?', '？']));
    let questions: Vec<_> = left.iter().filter(is_question).take(MAX_QUESTIONS).map(|it| quoted(it)).collect();
    if !questions.is_empty() {
        draft.facts["unansweredQuestions"] = json!(questions);
    }
    Ok((draft, if is_wanted { kind } else { question::KIND }))
}

/// Of a mail that the client only described, the body is the client's summary, which need not be a sentence.
pub fn read(enquiry: &Enquiry, kind: &str) -> Asked {
    let mut asked = Asked::read(&enquiry.subject, &enquiry.body);
    if asked.requests.is_empty() && kind == question::KIND {
        let words = if enquiry.body.trim().is_empty() { &enquiry.subject } else { &enquiry.body };
        asked.requests.push(Request::whole(words));
        if asked.background.len() == 1 {
            asked.background.clear();
        }
    }
    asked
}

fn reach(enquiry: &Enquiry, kind: &str, asked: &Asked, draft: &Draft, writer: &Writer) -> Result<Reach> {
    let each = |covers: &dyn Fn(&Request) -> bool| asked.requests.iter().map(covers).collect::<Vec<_>>();
    let nothing = Reach { covered: each(&|_| false), is_wanted: false };
    if draft.text == writer.acknowledge()? {
        return Ok(nothing);
    }
    let is_described = enquiry.id.is_none();
    Ok(match kind {
        "support" => Reach { is_wanted: true, ..nothing },
        "meeting" if asked.has(Kind::Change) => nothing,
        "meeting" => {
            let is_booking = |clause: &Plain| clause.has(&WORDS.booking);
            let is_wanted =
                is_described || model::available() || asked.requests.is_empty() || asked.clauses().any(is_booking);
            let covers = |request: &Request| {
                let is_about_time = is_booking(&request.plain) || request.plain.has(&WORDS.agreeing);
                is_wanted && is_about_time && !matches!(request.kind, Kind::Price | Kind::Order)
            };
            Reach { covered: each(&covers), is_wanted }
        }
        "estimate" if asked.has(Kind::Change) => nothing,
        "estimate" => {
            let covers = |request: &Request| {
                let is_calculation = matches!(request.kind, Kind::Price | Kind::Need)
                    || (request.kind == Kind::Other && request.plain.has(&WORDS.estimate));
                is_calculation && !request.plain.has(&WORDS.beyond_price)
            };
            Reach { covered: each(&covers), is_wanted: true }
        }
        _ => {
            let catalog = config::catalog(&enquiry.business)?;
            let products = draft.facts["products"].as_array().map_or(&[][..], Vec::as_slice);
            let priced = Priced { catalog: &catalog, products };
            let covered = each(&|request| !products.is_empty() && priced.covers(request, asked));
            let wants_price = |request: &Request| match request.kind {
                Kind::Change | Kind::Other => false,
                Kind::Order => true,
                Kind::Price => priced.is_named_in(&request.text),
                // "How long will you have the bike?" is no question about the range.
                _ => priced.is_named_in(&request.text) && !request.plain.has(&WORDS.beyond_price),
            };
            let is_wanted = is_described
                || products.is_empty()
                || covered.iter().all(|&is| is)
                || covered.contains(&true)
                || (asked.requests.iter().any(wants_price) && !asked.has(Kind::Change));
            Reach { covered, is_wanted }
        }
    })
}

/// Adds that a person will answer what `text` does not.
pub fn promise_the_rest(writer: &Writer, text: &str) -> Result<String> {
    compose(writer, Some(text), &[], None, true)
}

/// The draft's own text or a greeting, the answers, and what a person will do. A task is spoken of first.
fn compose(
    writer: &Writer,
    own: Option<&str>,
    picks: &[Pick],
    task: Option<&Request>,
    has_rest: bool,
) -> Result<String> {
    let signature = writer.sign("");
    let unsigned = |text: &str| text.strip_suffix(&signature).unwrap_or(text).trim().to_owned();
    let sentences = GENERAL.replies.get(&writer.language.to_lowercase());
    let mut paragraphs: Vec<String> = match own {
        Some(text) => unsigned(text).split("\n\n").map(Into::into).collect(),
        None => sentences.map(|sentences| sentences.greeting.clone()).into_iter().collect(),
    };
    let told =
        sentences.zip(task).map(|(said, task)| if task.kind == Kind::Order { &said.order } else { &said.change });
    if let Some(told) = told {
        let has_greeting = own.is_none() || paragraphs.first().is_some_and(|first| first.ends_with(','));
        paragraphs.insert(usize::from(has_greeting), told.clone());
    }
    for pick in picks {
        if !paragraphs.contains(&pick.answer.text) {
            paragraphs.push(pick.answer.text.clone());
        }
    }
    if has_rest && told.is_none() {
        paragraphs.push(match sentences {
            Some(sentences) => sentences.rest.clone(),
            None => unsigned(&writer.acknowledge()?),
        });
    }
    Ok(writer.sign(&paragraphs.join("\n\n")))
}

fn reason_for(task: &Request) -> String {
    let what = if task.kind == Kind::Order { "an order or a reservation" } else { "a cancellation or a change" };
    format!("it is {what}: \"{}\"", quoted(task))
}

fn quoted(request: &Request) -> String {
    strings::one_line(&request.text, MAX_QUESTION_CHARS)
}
