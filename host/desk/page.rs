//! The page's own files, which hold nothing of the user's and so need no token.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, File, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/desk/page");

fn find(path: &str) -> Option<&'static File<'static>> {
    FILES.get_file(if path == "/" { "index.html" } else { path.strip_prefix('/')? })
}

pub fn has(path: &str) -> bool {
    find(path).is_some()
}

pub async fn file(uri: Uri) -> Response {
    let Some(file) = find(uri.path()) else { return StatusCode::NOT_FOUND.into_response() };
    let kind = format!("{}; charset=utf-8", mime_guess::from_path(file.path()).first_or_text_plain());
    ([(header::CONTENT_TYPE, kind)], file.contents()).into_response()
}
