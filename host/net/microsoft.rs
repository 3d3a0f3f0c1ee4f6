//! Why Microsoft refused a sign-in. Its OAuth errors say little; the cause is the `AADSTS` number in their description.

use crate::error::{Error, Kind};

/// None for another service's description. Only the number is repeated, since the rest may quote the request.
pub fn microsoft_refusal(description: &str) -> Option<Error> {
    let digits = description.split_once("AADSTS")?.1.split(|letter: char| !letter.is_ascii_digit()).next()?;
    let number: u32 = digits.parse().ok()?;
    let (cause, advice) = match number {
        50072 | 50074 | 50076 | 50078 | 50079 | 50158 => ("it wants a second factor", None),
        50055 | 50133 | 50173 => ("the password has changed or expired", None),
        70000 | 70008 | 70043 | 700_082 | 700_084 => ("it has expired or was revoked", None),
        65004 => ("consent was declined", None),
        65001 | 90094 | 90095 => (
            "the app lacks consent",
            Some("Sign in again and accept. If the page asks for approval, an administrator must consent to the app."),
        ),
        50105 | 53000..=53003 | 530_003 => {
            ("a policy of the organisation forbids it", Some("Ask an administrator to allow the app for this user."))
        }
        50053 | 50057 => ("the account is locked or disabled", Some("Unlock it, or ask an administrator to.")),
        50020 | 50194 | 90002 | 700_016 => (
            "the app or the user is not in that directory",
            Some("Check the account's CLIENT_ID. An app of one organisation needs its id in AUTH_URL and TOKEN_URL."),
        ),
        50011 | 700_025 | 7_000_218 | 9_002_327 => (
            "the app is not set up as a desktop program",
            Some("Register http://localhost under Public client/native, and use no CLIENT_SECRET."),
        ),
        7_000_215 | 7_000_222 => ("the app's secret is wrong or has expired", Some("Give it a new CLIENT_SECRET.")),
        _ => ("the number tells why", Some("Look it up at https://login.microsoftonline.com/error.")),
    };
    let error = Error::new(Kind::Auth, format!("Microsoft refused the sign-in (AADSTS{number}): {cause}."));
    Some(Error { suggestion: advice.map(Into::into), ..error })
}
