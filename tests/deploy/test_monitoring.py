"""The alerts and the dashboard."""

import json
import re
from pathlib import Path

from .programs import ROOT, Document, documents, run

DEPLOY = ROOT / "deploy"


def alerts() -> list[Document]:
    [rules] = documents((DEPLOY / "alerts.yaml").read_text())
    return [rule for group in rules["groups"] for rule in group["rules"]]


def alert_expressions() -> list[str]:
    return [alert["expr"] for alert in alerts()]


def panel_expressions() -> list[str]:
    panels = json.loads((DEPLOY / "dashboard.json").read_text())["panels"]
    return [target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]]


def metrics_in(expressions: list[str]) -> set[str]:
    return {name.removesuffix("_bucket") for name in re.findall(r"callmem_\w+", " ".join(expressions))}


def test_every_alert_is_seen_to_fire() -> None:
    run("promtool", "test", "rules", DEPLOY / "alerts.test.yaml")
    [suite] = documents((DEPLOY / "alerts.test.yaml").read_text())
    cases = [case for test in suite["tests"] for case in test.get("alert_rule_test", [])]
    assert {case["alertname"] for case in cases if case["exp_alerts"]} == {alert["alert"] for alert in alerts()}


def test_the_dashboards_queries_parse(tmp_path: Path) -> None:
    rules = [{"record": f"panel:{number}", "expr": expr} for number, expr in enumerate(panel_expressions())]
    (tmp_path / "rules.json").write_text(json.dumps({"groups": [{"name": "panels", "rules": rules}]}))
    run("promtool", "check", "rules", tmp_path / "rules.json")


def test_they_name_only_metrics_that_callmem_has() -> None:
    # The telemetry crate's tests hold this table against the code.
    catalogue = re.findall(r"^\| `(callmem_\w+)` \|", (ROOT / "docs/operations.md").read_text(), re.MULTILINE)
    assert metrics_in(alert_expressions() + panel_expressions()) - set(catalogue) == set()
