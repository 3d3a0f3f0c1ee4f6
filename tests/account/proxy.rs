//! `HTTPS_PROXY` and `NO_PROXY`. The proxy leads every name to a server on loopback.

use serde_json::json;

use super::{Internet, words};
use crate::support::gmail::{Fault, TOKEN_MARK};
use crate::support::web::Front;
use crate::support::{Certs, FakeGmail, Home, assert_mentions};

/// Loopback on the wire, but not by its spelling, so it is not exempt from the proxy.
const MAPPED: &str = "[::ffff:7f00:1]";

fn behind_proxy() -> (FakeGmail, Front, Home) {
    let (gmail, mut home) = (FakeGmail::start(), Home::new());
    let certs = Certs::for_names(&["api.test", "token.test", "::ffff:127.0.0.1", "127.0.0.1"]);
    let front = Front::of(gmail.url(), &certs);
    gmail.user("ann@gmail.test").add_account(&mut home, "ANN");
    let ca_file = home.write("ca.pem", certs.ca_pem);
    home.set("EMAIL_GMAIL_ANN_CA_FILE", ca_file.display());
    home.set("HTTPS_PROXY", format!("http://me:pw@127.0.0.1:{}", front.port));
    (gmail, front, home)
}

#[test]
fn tokens_and_mail_go_through_the_tunnel_and_stay_within_their_origins() {
    let (gmail, front, mut home) = behind_proxy();
    home.set("EMAIL_GMAIL_ANN_API_URL", "https://api.test")
        .set("EMAIL_GMAIL_ANN_TOKEN_URL", "https://token.test/token");
    home.call("list_emails", json!({})).unwrap();
    gmail.inject("GET /messages", Fault::Redirect("https://elsewhere.test/".into()), usize::MAX);
    assert_mentions(&home.call("list_emails", json!({})).unwrap_err(), "redirects to another origin");
    let tunnels = front.tunnels();
    assert!(tunnels.contains("CONNECT token.test:443") && tunnels.contains("CONNECT api.test:443"), "{tunnels}");
    assert!(tunnels.contains("Basic bWU6cHc=") && !tunnels.contains(TOKEN_MARK) && !tunnels.contains("elsewhere"));

    let error = home.set("EMAIL_GMAIL_ANN_API_URL", "https://uncertified.test").call("list_emails", json!({}));
    assert_mentions(&error.unwrap_err(), "certificate");
}

#[test]
fn loopback_and_the_hosts_of_no_proxy_are_reached_directly() {
    let (_gmail, front, mut home) = behind_proxy();
    for (host, exempt, is_direct) in [
        ("127.0.0.1", "", true),
        (MAPPED, "a.test, ::ffff:7f00:1", true),
        (MAPPED, "*", true),
        ("api.test", "a.test", false),
    ] {
        home.set("EMAIL_GMAIL_ANN_API_URL", format!("https://{host}:{}", front.port)).set("no_proxy", exempt);
        home.call("list_emails", json!({})).unwrap();
        assert_eq!(front.tunnels().is_empty(), is_direct, "{host} with {exempt}");
    }
    let error = home.set("HTTPS_PROXY", "socks5://me:hush@127.0.0.1:1").call("list_emails", json!({})).unwrap_err();
    assert!(error.to_string().contains("HTTPS_PROXY cannot be used") && !error.to_string().contains("hush"), "{error}");
}

#[test]
fn discovery_and_the_model_go_through_the_tunnel() {
    let ((_gmail, front, _), (_internet, mut home)) = (behind_proxy(), Internet::with_home());
    let ca_file = home.write("ca.pem", Certs::localhost().ca_pem);
    home.set("https_proxy", format!("127.0.0.1:{}", front.port)).set("SSL_CERT_FILE", ca_file.display());
    home.set("MAILBAY_AUTOCONFIG_URL", "https://{domain}/").run(&words("account add ann@shop.test")).failed();
    super::model::judge_one(home.set("MAILBAY_MODEL_URL", "https://model.test/v1"));
    let tunnels = front.tunnels();
    assert!(tunnels.contains("CONNECT shop.test:443") && tunnels.contains("CONNECT model.test:443"), "{tunnels}");
}
