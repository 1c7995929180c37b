//! What is known of one operation.

use std::collections::BTreeMap;

use axum::http::{Method, StatusCode};
use callmem_domain::{Action, Scope};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::media;

pub(super) type Draw = fn(&mut SchemaGenerator) -> Schema;

/// Whose data an operation touches. This decides what a key that is limited to one customer may do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum About {
    /// The customer whose id is the path's first parameter.
    Customer,
    /// The conversation whose id is the path's first parameter.
    Conversation,
    /// Something that the handler checks through [`Access`](crate::Access). If it does not, its answer is withheld.
    Request,
    /// A limited key is refused.
    Tenant,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Rule {
    pub scope: Scope,
    pub about: About,
    pub action: Option<Action>,
}

#[derive(Clone)]
pub struct Operation {
    pub(super) method: Method,
    pub(super) path: &'static str,
    pub(super) summary: &'static str,
    pub(super) description: Option<&'static str>,
    /// None if it needs no key.
    pub(super) rule: Option<Rule>,
    pub(super) max_bytes: Option<u64>,
    pub(super) adds_work: bool,
    pub(super) statuses: Vec<StatusCode>,
    pub(super) headers: Vec<(&'static str, &'static str)>,
    pub(super) queries: Vec<Draw>,
    /// By media type.
    pub(super) takes: BTreeMap<&'static str, Draw>,
    pub(super) gives: BTreeMap<&'static str, Draw>,
}

/// An operation that has yet to say who may use it.
pub struct Named(Operation);
/// An operation that has yet to say what it is about.
pub struct Scoped(Operation, Scope);
/// An operation that has yet to say whether it is audited.
pub struct Placed(Operation, Scope, About);

impl Named {
    pub fn needs(self, scope: Scope) -> Scoped {
        Scoped(self.0, scope)
    }

    /// It needs no key, and so has no tenant.
    pub fn public(self) -> Operation {
        self.0
    }
}

impl Scoped {
    pub fn about(self, about: About) -> Placed {
        Placed(self.0, self.1, about)
    }
}

impl Placed {
    pub fn audited(self, action: Action) -> Operation {
        self.ruled(Some(action))
    }

    pub fn unaudited(self) -> Operation {
        self.ruled(None)
    }

    fn ruled(self, action: Option<Action>) -> Operation {
        let Self(operation, scope, about) = self;
        Operation { rule: Some(Rule { scope, about, action }), ..operation }
    }
}

impl Operation {
    pub fn get(path: &'static str, summary: &'static str) -> Named {
        Self::named(Method::GET, path, summary)
    }

    pub fn post(path: &'static str, summary: &'static str) -> Named {
        Self::named(Method::POST, path, summary)
    }

    pub fn put(path: &'static str, summary: &'static str) -> Named {
        Self::named(Method::PUT, path, summary)
    }

    pub fn delete(path: &'static str, summary: &'static str) -> Named {
        Self::named(Method::DELETE, path, summary)
    }

    fn named(method: Method, path: &'static str, summary: &'static str) -> Named {
        Named(Self {
            method,
            path,
            summary,
            description: None,
            rule: None,
            max_bytes: None,
            adds_work: false,
            statuses: Vec::new(),
            headers: Vec::new(),
            queries: Vec::new(),
            takes: BTreeMap::new(),
            gives: BTreeMap::new(),
        })
    }

    /// What users need to know beyond the summary.
    pub fn described(self, description: &'static str) -> Self {
        Self { description: Some(description), ..self }
    }

    /// A status that is no problem document. With none declared, it is 200.
    pub fn answers(mut self, status: StatusCode) -> Self {
        self.statuses.push(status);
        self
    }

    /// A header that a request may bear.
    pub fn header(mut self, name: &'static str, description: &'static str) -> Self {
        self.headers.push((name, description));
        self
    }

    /// Its body may be larger than the usual limit.
    pub fn takes_up_to(self, bytes: u64) -> Self {
        Self { max_bytes: Some(bytes), ..self }
    }

    /// It gives the workers more to do, so a server puts it off while their backlog is long.
    pub fn adds_work(self) -> Self {
        Self { adds_work: true, ..self }
    }

    /// A body that has no schema.
    pub fn takes(mut self, media: &'static str) -> Self {
        self.takes.insert(media, opaque);
        self
    }

    /// A body that the handler reads for itself.
    pub fn takes_as<T: JsonSchema>(mut self, media: &'static str) -> Self {
        self.takes.insert(media, SchemaGenerator::subschema_for::<T>);
        self
    }

    /// A multipart body of `options`, in JSON, and then `file`.
    pub fn takes_form<Options: JsonSchema>(mut self) -> Self {
        self.takes.insert(media::FORM, |schemas| {
            let properties = json_schema!({"options": schemas.subschema_for::<Options>(), "file": opaque(schemas)});
            json_schema!({"type": "object", "properties": properties, "required": ["file"]})
        });
        self
    }

    /// An answer that has no schema.
    pub fn gives(mut self, media: &'static str) -> Self {
        self.gives.insert(media, opaque);
        self
    }

    /// An answer that the handler writes for itself. For lines and events, `T` is one of them.
    pub fn gives_as<T: JsonSchema>(mut self, media: &'static str) -> Self {
        self.gives.insert(media, SchemaGenerator::subschema_for::<T>);
        self
    }
}

pub(super) fn opaque(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "string", "format": "binary"})
}
