//! HTTP requests from synchronous tests.

use reqwest::{Client, RequestBuilder, redirect};

pub struct Reply {
    pub status: u16,
    pub location: Option<String>,
    pub text: String,
}

/// Follows no redirect.
pub fn fetch(request: impl FnOnce(&Client) -> RequestBuilder) -> Reply {
    // The one provider that the product is built with.
    #[allow(deprecated)]
    rustls::crypto::ring::default_provider().install_default().ok();
    let client = Client::builder().no_proxy().tls_certs_only([]).redirect(redirect::Policy::none()).build().unwrap();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let response = request(&client).send().await.unwrap();
        let location = response.headers().get("location").map(|value| value.to_str().unwrap().into());
        Reply { status: response.status().as_u16(), location, text: response.text().await.unwrap() }
    })
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        assert_eq!(self.status, 200, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }
}
