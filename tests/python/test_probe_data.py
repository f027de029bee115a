"""The data of `probe`, which is read without PyTorch."""

import gzip
import json
from pathlib import Path

import layerwise as lw
import numpy as np
import pytest
from layerwise._hub.examples import find_examples, rows_of
from layerwise._hub.sampling import draw
from layerwise._hub.tables import read_table
from program import refusal

TEXTS = ["#1 fan, really", "NA", 'she said "no"', "two\nlines", "où est-il ?"]
LABELS = ["a", "b", "a", "b", "NA"]
CSV = 'text,label\n"#1 fan, really",a\nNA,b\n"she said ""no""",a\n"two\nlines",b\noù est-il ?,NA\n'
ROWS = [{"id": k, "Text": x, "Label": y} for k, (x, y) in enumerate(zip(TEXTS, LABELS))]


def read(data, labels=None, groups=None, **columns):
    return find_examples(read_table(data), None, labels, groups, **columns)


def separated(mark):
    return CSV.replace(", ", "\0").replace(",", mark).replace("\0", ", ")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", CSV),
        ("T.CSV", "\ufeffMy survey\n\n" + CSV + ",\n\n"),
        ("t.csv", separated(";")),
        ("t.tsv", separated("\t")),
        ("t.csv.gz", CSV),
        ("t.jsonl", "\n".join(map(json.dumps, ROWS)) + "\n\n"),
        ("t.json", json.dumps(ROWS)),
    ],
)
def test_every_form_of_a_table_gives_the_same_examples(name, content):
    pack = gzip.compress if name.endswith(".gz") else bytes
    Path(name).write_bytes(pack(content.encode()))
    found = read(name)
    assert (found.kind, [item.value for item in found.items]) == ("text", TEXTS)
    assert [labels.tolist() for labels in found.labels.values()] == [LABELS]


def test_a_quotation_mark_in_a_plain_tsv_swallows_no_row():
    Path("t.tsv").write_text('sentence\ty\n"so it begins\t1\nand goes on\t0\nto end"\t1\n')
    assert read("t.tsv").labels["y"].tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    "table",
    [
        {"sentence": [1, 1, 2], "word": ["a", "cat", "Go"], "pos": ["D", "N", "V"]},
        {"Sentence #": ["s1", "", "s2"], "Word": ["a", "cat", "Go"], "Tag": ["D", "N", "V"]},
        {"tokens": [["a", "cat"], ["Go"]], "tags": [["D", "N"], ["V"]]},
    ],
)
def test_words_find_their_sentences(table):
    found = read(table)
    assert [(x.value, x.rows) for x in found.items] == [(["a", "cat"], [0, 1]), (["Go"], [2])]
    assert found.groups.tolist() == [0, 0, 1]
    assert next(iter(found.labels.values())).tolist() == ["D", "N", "V"]


def test_a_word_is_found_in_a_sentence_that_is_written_out():
    found = read({"word": ["bank"], "sentence": ["the banker's bank shut"], "label": ["money"]})
    assert found.items == [(["the", "banker's", "bank", "shut"], [-1, -1, 0, -1])]


@pytest.mark.parametrize(
    ("files", "labels"),
    [
        (["cat/1.jpg", "dog/1.PNG", "dog/.hidden.png"], ["cat", "dog"]),
        (["all/test/cat/1.jpg", "all/train/dog/2.jpg"], ["cat", "dog"]),
        (["sounds/3_theo_0.wav", "sounds/7_lucas_1.wav"], [3, 7]),
    ],
)
def test_a_folder_names_its_classes(files, labels):
    for file in (Path("data", name) for name in files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    assert next(iter(read("data").labels.values())).tolist() == labels


def test_paths_start_from_their_table():
    Path("data").mkdir()
    Path("data/t.csv").write_text("file,age\na.jpg,3.5\n")
    found = read("data/t.csv")
    assert (found.kind, found.items[0].value) == ("image", Path("data/a.jpg"))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"text,label\na b,1\nc d,0\ne, f,1\n", r"t\.csv:4: expected 2 columns, found 3"),
        (b"text,label\ncaf\xe9 noir,1\n", r"t\.csv:2: this is not text in UTF-8"),
        (b"text,x,z\na b,u,v\n", "name the column of the labels"),
        (b"text,label\n", "no rows"),
        (b"", "no rows"),
    ],
)
def test_a_bad_table_is_refused_before_any_model_is_opened(content, words):
    Path("t.csv").write_bytes(content)
    with pytest.raises(lw.Error, match=words):
        lw.probe("unused", "t.csv")


def test_the_pilot_shares_no_group_with_the_scored_rows(rng):
    groups = rng.integers(300, size=3000)
    table = {"text": ["a b"] * 3000, "label": rng.integers(3, size=3000), "who": groups}
    scored, aside = map(rows_of, draw(read(table, groups="who"), 1000, True, None, 0))
    assert 1000 <= len(scored) < 1030
    assert 400 <= len(aside) < 430
    assert not set(groups[scored]) & set(groups[aside])
    assert len(scored) == np.isin(groups, groups[scored]).sum()


def test_the_command_says_how_to_get_python():
    words = ["probe", "model", "--data", "t.csv"]
    assert "pip install 'layerwise[probe]'" in refusal(*words, env={"LAYERWISE_PYTHON": "./none"})
    assert "--data" in refusal("probe", "model", status=2)
