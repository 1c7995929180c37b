//! From the paths on the command line to documents, each with its name.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use callmem_documents::MAX_FILE_BYTES;
use callmem_http::knowledge::AddOptions;
use tokio::io::{AsyncRead, AsyncReadExt, stdin};

use crate::{args::misuse, folder::Wanted, output::Output};

const DOCUMENTS: Wanted = Wanted {
    extensions: &["md", "markdown", "mdx", "txt", "text", "html", "htm", "xhtml", "pdf", "doc", "docx", "odt", "rtf"],
    usual: ".md, .txt, .html or .pdf",
};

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
    match (name, files.as_mut_slice()) {
        (Some(name), [only]) if !only.path.is_dir() => {
            only.options = Ok(AddOptions { name, origin: None, replace: false })
        }
        (Some(_), [_, _, ..]) => {
            return Err(misuse(format!("--name names one document, but there are {} files", files.len())));
        }
        (None, files) if files.iter().any(File::is_stdin) => return Err(misuse("standard input needs a --name")),
        _ => {}
    }
    Ok(files)
}

/// Each is named by its path from the folder's own name on, however the folder was written.
fn walk(folder: &Path, output: &Output) -> Vec<File> {
    let real = folder.canonicalize().unwrap_or_default();
    let top = Path::new(real.file_name().unwrap_or_default());
    let file = |(path, found): (PathBuf, Result<(), String>)| match found {
        Ok(()) => File::named(&path, &top.join(path.strip_prefix(folder).unwrap_or(&path))),
        Err(cause) => File { path, options: Err(anyhow!(cause)) },
    };
    DOCUMENTS.in_folder(folder, output).into_iter().map(file).collect()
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
