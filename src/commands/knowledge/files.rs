//! From the paths on the command line to documents, each with its name.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use callmem_documents::MAX_FILE_BYTES;
use callmem_http::knowledge::AddOptions;
use clap::{CommandFactory, error::ErrorKind};
use tokio::io::{AsyncRead, AsyncReadExt, stdin};
use walkdir::{DirEntry, WalkDir};

use crate::{args::Args, inputs::a_few, output::Output};

/// What is taken from a folder. Documents that cannot be read are among them, so that they are refused, not missed.
const EXTENSIONS: &[&str] =
    &["md", "markdown", "mdx", "txt", "text", "html", "htm", "xhtml", "pdf", "doc", "docx", "odt", "rtf"];

pub struct File {
    pub path: PathBuf,
    /// Or why the file cannot be sent.
    options: Result<AddOptions>,
}

pub fn gather(paths: &[PathBuf], name: Option<String>, output: &Output) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(walk(path, output));
        } else {
            files.push(File::named(path, path.file_name().unwrap_or_default().as_ref()));
        }
    }
    let misuse = |message: String| Err(Args::command().error(ErrorKind::ArgumentConflict, message).into());
    match (name, files.as_mut_slice()) {
        (Some(name), [only]) if !only.path.is_dir() => {
            only.options = Ok(AddOptions { name, origin: None, replace: false })
        }
        (Some(_), [_, _, ..]) => {
            return misuse(format!("--name names one document, but there are {} files", files.len()));
        }
        (None, files) if files.iter().any(File::is_stdin) => return misuse("standard input needs a --name".into()),
        _ => {}
    }
    Ok(files)
}

/// Each is named by its path from the folder's own name on, however the folder was written.
fn walk(folder: &Path, output: &Output) -> Vec<File> {
    let real = folder.canonicalize().unwrap_or_default();
    let top = Path::new(real.file_name().unwrap_or_default());
    // Word keeps a lock file beside each document that is open.
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !matches!(entry.file_name().as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..])
    };
    let (mut files, mut passed_over) = (Vec::new(), Vec::new());
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_document(entry.path()) => {
                let inside = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                files.push(File::named(entry.path(), &top.join(inside)));
            }
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => passed_over.push(entry.file_name().display().to_string()),
            Err(error) => {
                let path = error.path().unwrap_or(folder).into();
                let cause = error.into_io_error().map_or(anyhow!("its links form a loop"), Into::into);
                files.push(File { path, options: Err(cause) });
            }
        }
    }
    if files.is_empty() {
        let cause = anyhow!("the folder holds no .md, .txt, .html or .pdf files");
        files.push(File { path: folder.into(), options: Err(cause) });
    } else if !passed_over.is_empty() {
        output.note(format_args!("{}: passed over {}", folder.display(), a_few(&passed_over)));
    }
    files
}

fn is_document(file: &Path) -> bool {
    file.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

impl File {
    fn named(path: &Path, name: &Path) -> Self {
        let name = Vec::from_iter(name.iter().map(|part| part.to_string_lossy())).join("/").trim().into();
        Self {
            path: path.into(),
            options: origin(path).map(|origin| AddOptions { name, origin: Some(origin), replace: false }),
        }
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    /// Reads one byte past the limit at most, which is enough to be refused.
    pub async fn read(self) -> Result<(AddOptions, Vec<u8>)> {
        let (is_stdin, options) = (self.is_stdin(), self.options?);
        let reader: Box<dyn AsyncRead + Send + Unpin> =
            if is_stdin { Box::new(stdin()) } else { Box::new(tokio::fs::File::open(&self.path).await?) };
        let mut bytes = Vec::new();
        reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
        Ok((options, bytes))
    }
}

/// The same from any working directory. A link stays one file, wherever it is made to point.
fn origin(file: &Path) -> Result<String> {
    let file = std::path::absolute(file)?;
    let real = file.parent().unwrap_or(&file).canonicalize()?.join(file.file_name().unwrap_or_default());
    Ok(blake3::hash(real.as_os_str().as_encoded_bytes()).to_string())
}
