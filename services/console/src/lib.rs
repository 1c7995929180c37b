//! Serves the web console's files. The pages are clients of the public routes, and can do nothing that those cannot.

mod files;

use axum::{
    Router,
    http::{
        HeaderMap, HeaderName, StatusCode,
        header::{
            CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH, REFERRER_POLICY,
            X_CONTENT_TYPE_OPTIONS,
        },
    },
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use callmem_http::{CONSOLE, Code, Path, Problem};

/// Nothing inline, nothing from elsewhere, and no way to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; \
    media-src 'self' blob:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

const HEADERS: [(HeaderName, &str); 6] = [
    (CONTENT_SECURITY_POLICY, POLICY),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (REFERRER_POLICY, "no-referrer"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    // A file keeps its name from one version to the next, so a browser has to ask each time.
    (CACHE_CONTROL, "no-cache"),
];

/// They need no key, as the files hold no data.
pub fn routes() -> Router {
    Router::new()
        .route("/", get(Redirect::to(CONSOLE)))
        .route("/console", get(Redirect::to(CONSOLE)))
        .route(CONSOLE, get(async |headers: HeaderMap| file("index.html", &headers)))
        .route("/console/{*file}", get(async |Path(name): Path<String>, headers: HeaderMap| file(&name, &headers)))
}

fn file(name: &str, headers: &HeaderMap) -> Result<Response, Problem> {
    let file = files::find(name).ok_or_else(|| Code::NotFound.because("the console has no such file"))?;
    let tag = format!("\"{:.32}\"", blake3::hash(&file.bytes).to_hex().as_str());
    // A proxy that compresses makes the tag a weak one.
    let is_known = headers.get(IF_NONE_MATCH).and_then(|tags| tags.to_str().ok()).is_some_and(|it| it.contains(&tag));
    let answer = match is_known {
        true => StatusCode::NOT_MODIFIED.into_response(),
        false => ([(CONTENT_TYPE, file.media)], file.bytes).into_response(),
    };
    Ok((HEADERS, [(ETAG, tag)], answer).into_response())
}
