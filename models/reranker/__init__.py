"""The cross-encoder that `deep` search reranks with."""
