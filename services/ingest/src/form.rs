//! A file and its fields as multipart/form-data, in any order.

mod parts;

use std::mem::take;

use axum::extract::{Request, multipart::Field};
use callmem_domain::{Details, Hints, ReadOptions, Tenant};
use callmem_formats::{check_id, read_field, read_option};
use callmem_http::{Code, ImportOptions, Problem, imports::Contact};
use futures::TryStreamExt;

use self::parts::Parts;
use crate::{
    Ingest, invalid,
    upload::{Upload, read_past, unreadable},
};

const MAX_FIELD_BYTES: usize = 1 << 20;
const FIELDS: &str = "file, id, customer, started_at, phone, email, metadata, replace, timezone, date_order, agent_channel, \
    agent_name, vocabulary and options";

#[derive(Default)]
struct Form {
    /// What the `options` part says, which the plain fields outrank.
    options: ImportOptions,
    fields: Details,
    /// Read last, since a later field may give its zone.
    started_at: String,
    reading: ReadOptions,
    hints: Hints,
    replace: bool,
    file_name: Option<String>,
    upload: Option<Upload>,
}

impl Ingest {
    pub async fn read_form(
        &self,
        tenant: &Tenant,
        request: Request,
        reading: ReadOptions,
        max_text_bytes: usize,
    ) -> Result<(ImportOptions, Upload), Problem> {
        let mut form = Form { reading, ..Form::default() };
        let read = self.read_parts(tenant, Parts::of(request).await?, max_text_bytes, &mut form).await;
        let Form { mut options, fields, hints, replace, file_name, upload, .. } = form;
        match &upload {
            Some(Upload::Recording(staged)) => self.or_discard(tenant, &staged.staging, read).await?,
            _ => read?,
        }
        options.details = fields.or(options.details);
        options.hints = hints.or(options.hints);
        options.replace |= replace;
        options.source = options.source.or(file_name);
        Ok((options, upload.ok_or_else(|| Code::BadRequest.because("the form has no part named `file`"))?))
    }

    async fn read_parts(
        &self,
        tenant: &Tenant,
        mut parts: Parts,
        max_text_bytes: usize,
        form: &mut Form,
    ) -> Result<(), Problem> {
        let mut seen = Vec::new();
        while let Some(part) = parts.next().await? {
            let name = part.name().unwrap_or_default().to_owned();
            if seen.contains(&name) {
                return Err(Code::BadRequest.because(format!("the form has `{name}` twice")));
            } else if name == "file" {
                form.file_name = part.file_name().filter(|name| !name.is_empty()).map(String::from);
                let file = part.map_err(|error| unreadable(error.body_text()));
                form.upload = Some(self.receive(tenant, file, max_text_bytes).await?);
            } else {
                form.set(&name, &text(part).await?)?;
            }
            seen.push(name);
        }
        form.options = take(&mut form.options).read_with(take(&mut form.reading));
        let started_at = take(&mut form.started_at);
        form.set_detail("started_at", &started_at)
    }
}

impl Form {
    fn set(&mut self, name: &str, value: &str) -> Result<(), Problem> {
        match name {
            "options" => self.options = parse_options(value)?,
            // A ticked box sends "on".
            "replace" => match value.trim().to_lowercase().as_str() {
                "true" | "1" | "on" | "yes" => self.replace = true,
                "false" | "0" | "off" | "no" | "" => {}
                _ => return Err(Code::BadRequest.because("`replace` is true or false")),
            },
            _ if name.replace(['_', '-', ' '], "").eq_ignore_ascii_case("startedat") => self.started_at = value.into(),
            _ if let Some(given) = Hints::from_field(name, value) => {
                self.hints = given.map_err(|cause| invalid(format!("`{name}`: {cause}")))?.or(take(&mut self.hints));
            }
            _ => match read_option(name, value) {
                Some(given) => self.reading = given.map_err(invalid)?.or(take(&mut self.reading)),
                None => self.set_detail(name, value)?,
            },
        }
        Ok(())
    }

    fn set_detail(&mut self, name: &str, value: &str) -> Result<(), Problem> {
        let unknown = || Code::BadRequest.because(format!("the form has a part that is none of {FIELDS}"));
        let given = read_field(name, value, &self.options.reading()).ok_or_else(unknown)?.map_err(invalid)?;
        self.fields = given.or(take(&mut self.fields));
        Ok(())
    }
}

async fn text(part: Field<'_>) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    read_past(MAX_FIELD_BYTES, &mut part.map_err(|error| unreadable(error.body_text())), &mut bytes).await?;
    if bytes.len() > MAX_FIELD_BYTES {
        return Err(Code::TooLarge.because(format!("a part other than `file` can be at most {MAX_FIELD_BYTES} bytes")));
    }
    String::from_utf8(bytes).map_err(|_| Code::BadRequest.because("a part other than `file` is not UTF-8"))
}

fn parse_options(json: &str) -> Result<ImportOptions, Problem> {
    let malformed = |error: serde_json::Error| {
        Code::BadRequest.because(format!("the options are malformed at column {}", error.column()))
    };
    let options: ImportOptions = serde_json::from_str(json).map_err(malformed)?;
    let contact = options.contact.as_ref();
    if contact.is_some_and(|it| it.other_origins.len() > Contact::MAX_OTHERS) {
        return Err(Code::TooLarge.because(format!("a call can have at most {} other files", Contact::MAX_OTHERS)));
    }
    for id in options.details.id.iter().chain(&options.details.customer).chain(contact.map(|it| &it.id)) {
        check_id(id).map_err(invalid)?;
    }
    Ok(options)
}
