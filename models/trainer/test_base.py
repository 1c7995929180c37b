import json

import pytest

from models.trainer.base import Base, standard_name


@pytest.mark.parametrize(
    ("saved", "standard"),
    [
        ("encoder.layer.1.output.dense.bias", "encoder.layer.1.output.dense.bias"),
        ("bert.embeddings.LayerNorm.gamma", "embeddings.LayerNorm.weight"),
        ("roberta.embeddings.word_embeddings.weight", "embeddings.word_embeddings.weight"),
        ("0.auto_model.encoder.layer.0.output.LayerNorm.beta", "encoder.layer.0.output.LayerNorm.bias"),
        ("distilbert.transformer.layer.2.attention.out_lin.weight", "encoder.layer.2.attention.output.dense.weight"),
    ],
)
def test_tensors_are_found_however_they_were_named(saved, standard):
    assert standard_name(saved) == standard


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "mpnet"}, "its model_type is 'mpnet'; choose one of bert"),
        ({"hidden_act": "relu"}, "its activation is 'relu'"),
        ({"position_embedding_type": "relative_key"}, "its positions are 'relative_key'"),
        ({}, "has no model.safetensors"),
    ],
)
def test_an_unfit_base_is_refused_with_its_cause(tmp_path, config, cause):
    fit = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 1}
    (tmp_path / "config.json").write_text(json.dumps(fit | config))
    with pytest.raises(ValueError, match=cause):
        Base.load(str(tmp_path))
