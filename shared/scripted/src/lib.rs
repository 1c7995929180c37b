//! A local server that answers as an LLM would, from a script.
