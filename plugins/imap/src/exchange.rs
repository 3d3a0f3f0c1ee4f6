//! The folders in which Exchange keeps appointments and the like, and shows a stub of a mail for each.

use crate::folders::Mailbox;
use crate::session::Session;

/// The calendar, contacts and tasks, in each language.
const NAMES: [[&str; 3]; 10] = [
    ["Calendar", "Contacts", "Tasks"],
    ["予定表", "連絡先", "タスク"],
    ["Kalender", "Kontakter", "Uppgifter"],
    ["Kalender", "Kontakte", "Aufgaben"],
    ["Calendrier", "Contacts", "Tâches"],
    ["Calendario", "Contactos", "Tareas"],
    ["Calendario", "Contatti", "Attività"],
    ["Agenda", "Contactpersonen", "Taken"],
    ["Календарь", "Контакты", "Задачи"],
    ["日历", "联系人", "任务"],
];

/// Anyone may call a mail folder Tasks, so it takes all three names, or two on a server that looks like Exchange.
pub fn folders_without_mail<'a>(session: &mut Session, folders: &'a [Mailbox]) -> Vec<&'a Mailbox> {
    // Exchange still offers the protocol's first version, as few other servers do.
    let is_exchange = session.link.offers("CLIENTACCESSRULES") || session.link.offers("IMAP4");
    let named = |names: &[&str; 3]| folders.iter().filter(|folder| names.contains(&&*folder.name)).collect::<Vec<_>>();
    let likeliest = NAMES.iter().map(named).max_by_key(Vec::len);
    let Some(found) = likeliest.filter(|found| found.len() >= if is_exchange { 2 } else { 3 }) else {
        return Vec::new();
    };
    if !is_exchange {
        let names: Vec<String> = found.iter().map(|folder| format!("{:?}", folder.name)).collect();
        session.doubts.insert(format!(
            "{} were not searched, since Exchange keeps no mail in such folders. Name one to search it.",
            names.join(", ")
        ));
    }
    found
}
