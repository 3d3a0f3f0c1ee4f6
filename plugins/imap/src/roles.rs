//! Which folder is for what: as the server says, or else by the names that mail programs use.

use crate::folders::Mailbox;

/// Each role with its attribute, and its names from the likeliest down.
const ROLES: [(&str, &str, &str); 5] = [
    (
        "sent",
        "\\Sent",
        "Sent|Sent Items|Sent Messages|Sent Mail|sent-mail|送信済み|送信済みアイテム|送信済みメール|送信済みトレイ|送信箱|\
         Skickat|Skickade|Skickade meddelanden|Skickade objekt|Gesendet|Gesendete Elemente|Gesendete Objekte|Envoyés|\
         Éléments envoyés|Enviados|Elementos enviados|Posta inviata|Verzonden items|Sendt|Lähetetyt|Отправленные|已发送|\
         寄件備份|보낸편지함",
    ),
    (
        "drafts",
        "\\Drafts",
        "Drafts|Draft|下書き|草稿|Utkast|Entwürfe|Brouillons|Borradores|Bozze|Concepten|Kladder|Luonnokset|Черновики|草稿箱",
    ),
    ("archive", "\\Archive", "Archive|Archives|アーカイブ|Arkiv|Archiv|Archivo|Archivio|Archief|Arkisto|Архив|归档"),
    (
        "junk",
        "\\Junk",
        "Junk|Spam|Junk Email|Junk E-mail|Junk Mail|Bulk|Bulk Mail|迷惑メール|Skräppost|Courrier indésirable|\
         Correo no deseado|Roskaposti|Спам|垃圾邮件",
    ),
    (
        "trash",
        "\\Trash",
        "Trash|Deleted Items|Deleted Messages|Deleted|Bin|ゴミ箱|ごみ箱|削除済みアイテム|Papperskorg|Papperskorgen|Borttaget|\
         Borttagna objekt|Papierkorb|Gelöschte Elemente|Corbeille|Papelera|Cestino|Prullenbak|Roskakori|Корзина|已删除",
    ),
];

/// Gives each role to at most one folder.
pub fn assign(folders: &mut [Mailbox], is_gmail: bool) {
    let mut give = |role, fits: &dyn Fn(&Mailbox) -> bool| {
        if folders.iter().all(|folder| folder.role != Some(role))
            && let Some(folder) = folders.iter_mut().find(|folder| folder.role.is_none() && fits(folder))
        {
            folder.role = Some(role);
        }
    };
    for (role, attribute, _) in &ROLES {
        give(*role, &|folder| folder.has(attribute));
    }
    give("archive", &|folder| is_gmail && folder.shows_all());
    for (role, _, names) in &ROLES {
        for name in names.to_lowercase().split('|') {
            give(*role, &|folder| folder.short_name.to_lowercase() == name);
        }
    }
}

/// What to call a new folder with this role.
pub fn usual_name(role: &str) -> &str {
    let names = ROLES.iter().find(|(known, ..)| *known == role).map(|(.., names)| *names);
    names.and_then(|names| names.split('|').next()).unwrap_or(role)
}
