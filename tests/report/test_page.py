"""Drives the preview's page in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.trees import make_tree
from support.views import changes_of, toy_plan

from astport.report.preview.html import render

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

MARKUP = "</script><!--<img src=x onerror=alert(1)>"
FILES = {
    "a.cu": f'#include "b.h"\r\ncudaA("{MARKUP}"); /* open\r\nint */ int x;\r\n'
    + "x;\r\n" * 30
    + "noTwin();\r\n",
    "b.h": '#include "b.h"\ncudaB();\n',
    "long.cu": ("cudaC();\n" + "y;\n" * 9) * 2000,
    "plain.h": "int same;\n",
}
DRIVER = Path(__file__).with_name("drive_page.js").read_text()


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    plan = toy_plan(make_tree(folder / "project", FILES))
    page = folder / "page.html"
    page.write_text(render(plan, changes_of(plan)).replace("</head>", f"<script>{DRIVER}</script></head>", 1))
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)  # Chromium has no sandbox for root
    command = [CHROMIUM, *flags, f"--user-data-dir={folder}/profile", page.as_uri()]
    document = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(html.unescape(re.search("<output>(.*)</output>", document)[1]))


def test_it_opens_on_the_first_change_with_counts_marks_and_reasons(seen):
    opened = seen["opened"]
    assert seen["errors"] == []
    assert opened["title"] == ["a.cu", "hip-port/a.hip"]
    assert opened["tree"][1:] == ["a.cu11", "b.h1", "long.cu2000", "plain.h"]
    assert (opened["marks"], opened["reasons"]) == (["cuda", "hip"], ["names cuda is hip "])
    assert opened["findings"] == ["HIP_UNSUPPORTED"]
    assert opened["keywords"] == ["int"]  # and not the one in the comment


def test_source_text_is_text(seen):
    assert seen["opened"]["ported"][1] == f'hipA("{MARKUP}"); /* open'
    assert seen["opened"]["images"] == 0


def test_unchanged_lines_are_folded_until_asked_for(seen):
    assert seen["opened"]["folds"] == ["⋯ 25 more lines"]
    assert (seen["unfolded"]["folds"], len(seen["unfolded"]["ported"])) == ([], 34)


def test_keys_step_through_changes_findings_and_files(seen):
    assert seen["second stop"]["current"] == ["HIP_UNSUPPORTED"]
    assert (seen["next file"]["title"][0], seen["next file"]["current"]) == ("b.h", ["2", "2"])


def test_a_long_file_is_drawn_only_where_it_is_looked_at(seen):
    assert seen["end of the long file"]["current"] == ["19991", "19991"]
    assert len(seen["end of the long file"]["ported"]) < 500


def test_the_include_graph_and_the_dark_theme(seen):
    assert seen["graph, dark"]["nodes"] == ["a.cu", "long.cu", "plain.h", "b.h"]
    assert "2000 edits" in seen["graph, dark"]["why"]
    assert seen["graph, dark"]["background"] != seen["opened"]["background"]


def test_filters(seen):
    filtered = seen["findings only"]
    assert (filtered["tree"], filtered["marks"], filtered["findings"]) == (["a.cu1"], [], ["HIP_UNSUPPORTED"])
