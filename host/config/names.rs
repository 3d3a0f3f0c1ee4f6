//! What a variable's name alone tells about it.

/// What the host keeps from plugins, whatever they declare. Each also has an `_ENCRYPTED` form.
pub const SECRET_KEYS: [&str; 5] = ["PASS", "SMTP_PASS", "TOKEN", "CLIENT_SECRET", "REFRESH_TOKEN"];

const PREFIXES: [&str; 3] = ["EMAIL_", "MAILBAY_", "MCP_HTTP_"];
const OTHER_NAMES: [&str; 5] = ["SEND_REAL_EMAILS", "SENDER_EMAIL", "MANAGER_EMAIL", "USE_GMAIL", "GEMINI_API_KEY"];

/// Whether mailbay would read it.
pub fn is_ours(name: &str) -> bool {
    let name = name.to_uppercase();
    PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || OTHER_NAMES.contains(&name.as_str())
}

/// Whether no other program is likely to use it, as many use `EMAIL_HOST` and `GEMINI_API_KEY`.
pub fn is_ours_alone(name: &str) -> bool {
    is_account(name) || ["MAILBAY_", "SEND_REAL_EMAILS", "USE_GMAIL"].iter().any(|start| name.starts_with(start))
}

pub fn is_account(name: &str) -> bool {
    name.starts_with("EMAIL_") && !name.starts_with("EMAIL_ENCRYPTION_") && name.split('_').count() >= 4
}

/// Whether a key, or a variable that ends in one, holds a secret.
pub fn is_secret_key(name: &str) -> bool {
    let ends_in = |key: &str| name.strip_suffix(key).is_some_and(|rest| rest.is_empty() || rest.ends_with('_'));
    SECRET_KEYS.into_iter().chain(["ENCRYPTED", "ENCRYPTION_KEY", "API_KEY", "MODEL_KEY"]).any(ends_in)
}
