//! The files of `web/`. A release has them in the binary; a development build reads them, so that an edit shows at once.

use std::borrow::Cow;

#[cfg(any(test, not(debug_assertions)))]
static EMBEDDED: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/web");

pub struct File {
    pub bytes: Cow<'static, [u8]>,
    pub media: &'static str,
}

pub fn find(name: &str) -> Option<File> {
    let is_plain = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    let media = media_type(name).filter(|_| name.split('/').all(is_plain))?;
    Some(File { bytes: read(name)?, media })
}

fn media_type(name: &str) -> Option<&'static str> {
    Some(match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "json" => "application/json",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "woff2" => "font/woff2",
        _ => return None,
    })
}

#[cfg(not(debug_assertions))]
fn read(name: &str) -> Option<Cow<'static, [u8]>> {
    EMBEDDED.get_file(name).map(|file| file.contents().into())
}

/// From the checkout that the server was started in, or else the one that it was built in.
#[cfg(debug_assertions)]
fn read(name: &str) -> Option<Cow<'static, [u8]>> {
    let folders = ["services/console/web", concat!(env!("CARGO_MANIFEST_DIR"), "/web")].map(std::path::Path::new);
    std::fs::read(folders.iter().find(|folder| folder.is_dir())?.join(name)).ok().map(Cow::Owned)
}

#[cfg(test)]
mod tests {
    use walkdir::WalkDir;

    use super::*;

    #[test]
    fn every_file_is_embedded_and_has_a_type() {
        let files = WalkDir::new("web").into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
        let names = Vec::from_iter(files.map(|file| file.path().strip_prefix("web").unwrap().display().to_string()));
        assert!(names.iter().any(|name| name == "index.html"));
        for name in names {
            assert_eq!(find(&name).as_ref().map(|file| &*file.bytes), EMBEDDED.get_file(&name).map(|it| it.contents()));
            assert!(find(&name).is_some(), "{name}");
        }
    }

    #[test]
    fn a_name_stays_within_the_folder() {
        let absolute = concat!(env!("CARGO_MANIFEST_DIR"), "/web/index.html");
        for name in ["../web/index.html", "./index.html", "..\\web\\index.html", absolute, "../Cargo.toml", ""] {
            assert!(find(name).is_none(), "{name}");
        }
    }
}
