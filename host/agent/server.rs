//! The agent's MCP link to a server: a child process of its own, or one at a URL.

use std::process::Stdio;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, JsonObject, ReadResourceRequestParams, ResourceContents};
use rmcp::service::{RoleClient, RunningService, ServiceError, ServiceExt};
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransport, StreamableHttpClientTransportConfig};
use serde_json::Value;
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::playbook::{self, Playbook};
use crate::config::{Settings, Source};
use crate::error::{Error, Kind, Result};
use crate::net::{HttpClient, secure_url};

/// On top of the server's own limit for a call. A first start compiles the plugins.
const PATIENCE: Duration = Duration::from_secs(120);

/// Where the server is.
pub struct Target<'a> {
    pub source: &'a Source,
    pub settings: &'a Settings,
    /// None starts a child process.
    pub url: Option<&'a str>,
}

pub struct Server {
    link: RunningService<RoleClient, ()>,
    child: Option<Child>,
    patience: Duration,
}

impl Server {
    pub async fn connect(target: &Target<'_>) -> Result<Self> {
        let connect = async {
            match target.url {
                Some(url) => Ok((dial(url, target.settings).await?, None)),
                None => start_child(target).await.map(|(link, child)| (link, Some(child))),
            }
        };
        let (link, child) = timeout(PATIENCE, connect).await.map_err(|_| silence())??;
        Ok(Self { link, child, patience: target.settings.timeout + PATIENCE })
    }

    pub(super) async fn playbook(&self) -> Result<Playbook> {
        let resources = self.answer(self.link.list_all_resources()).await?;
        if !resources.iter().any(|resource| resource.uri == playbook::URI) {
            return Err(not_set_up());
        }
        let read = self.answer(self.link.read_resource(ReadResourceRequestParams::new(playbook::URI))).await?;
        match read.contents.first() {
            Some(ResourceContents::TextResourceContents { text, .. }) => Ok(serde_json::from_str(text)?),
            _ => Err(Error::other("The server's playbook is not text.")),
        }
    }

    pub(super) async fn call(&self, tool: &str, arguments: JsonObject) -> Result<Value> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let result = self.answer(self.link.call_tool(request)).await?;
        if result.is_error != Some(true) {
            return Ok(result.structured_content.unwrap_or_default());
        }
        let text = result.content.first().and_then(|block| block.as_text()).map_or("", |block| &block.text);
        let error = serde_json::from_str::<Value>(text).unwrap_or_default()["error"].take();
        let kind = if error["code"] == Error::invalid("").code() { Kind::Invalid } else { Kind::Other };
        Err(relayed(kind, error["message"].as_str().unwrap_or(text), &error["data"]))
    }

    pub(super) fn is_closed(&self) -> bool {
        self.link.is_transport_closed()
    }

    /// Waits for a child to finish what it is sending.
    pub async fn close(self) {
        drop(self.link.cancel().await);
        if let Some(mut child) = self.child
            && timeout(self.patience, child.wait()).await.is_err()
        {
            drop(child.kill().await);
        }
    }

    async fn answer<T>(&self, request: impl Future<Output = Result<T, ServiceError>>) -> Result<T> {
        timeout(self.patience, request).await.map_err(|_| silence())?.map_err(|error| match error {
            ServiceError::McpError(error) => relayed(Kind::Other, &error.message, &error.data.unwrap_or_default()),
            error => Error::new(Kind::Interrupted, format!("The link to the mailbay server broke: {error}.")),
        })
    }
}

async fn start_child(target: &Target<'_>) -> Result<(RunningService<RoleClient, ()>, Child)> {
    let failed = |cause: &dyn std::fmt::Display| Error::other(format!("The mailbay server did not start: {cause}."));
    let mut command = Command::new(std::env::current_exe().map_err(|error| failed(&error))?);
    if let Some(file) = &target.source.env_file {
        command.arg("--env-file").arg(file);
    }
    if let Some(folder) = &target.source.demo_folder {
        command.arg("--demo-folder").arg(folder);
    }
    if target.settings.variables.text("MAILBAY_LOG")?.is_none() && target.settings.log_file.is_none() {
        command.env("MAILBAY_LOG", "warn");
    }
    command.args(target.settings.demo.then_some("--demo")).arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped());
    // In a group of its own, Ctrl-C does not reach it: it ends when its input does.
    #[cfg(unix)]
    command.process_group(0);
    #[cfg(windows)]
    command.creation_flags(0x200);
    let mut child = command.spawn().map_err(|error| failed(&error))?;
    let pipes = child.stdout.take().zip(child.stdin.take()).ok_or_else(|| failed(&"it has no pipes"))?;
    Ok((().serve(pipes).await.map_err(|error| failed(&error))?, child))
}

async fn dial(url: &str, settings: &Settings) -> Result<RunningService<RoleClient, ()>> {
    let url = secure_url(url).ok_or_else(|| {
        Error::invalid("--url must be https, or http on loopback.").suggest("Such as http://localhost:3456/mcp")
    })?;
    let token = match settings.variables.secret("MCP_HTTP_TOKEN")? {
        Some(token) => Some(settings.keyring()?.open(&token).await?),
        None => None,
    };
    let client = HttpClient::default().with_bearer(&url, token).await?;
    let transport =
        StreamableHttpClientTransport::with_client(client, StreamableHttpClientTransportConfig::with_uri(url.as_str()));
    ().serve(transport).await.map_err(|error| {
        let cause = if error.is_authorization_required() { "it refused the token" } else { "no MCP server answers" };
        tracing::debug!("{error}");
        Error::new(Kind::Unreachable, format!("Cannot use {url}: {cause}."))
            .suggest("Check that `mailbay serve --http` runs there, that the URL ends in /mcp, and MCP_HTTP_TOKEN.")
    })
}

fn relayed(kind: Kind, message: &str, data: &Value) -> Error {
    Error { suggestion: data["suggestion"].as_str().map(Into::into), ..Error::new(kind, message) }
}

pub fn not_set_up() -> Error {
    Error::misconfigured("Triage is not set up.")
        .suggest("Run `mailbay agent init`, or try the sample business with `mailbay --demo agent`.")
}

fn silence() -> Error {
    Error::new(Kind::Interrupted, "The mailbay server does not answer.")
}
