use crate::{Engine, Error};

pub struct Reranker {}

impl Reranker {
    pub fn load(_engine: &Engine) -> Result<Self, Error> {
        Ok(Self {})
    }
}
