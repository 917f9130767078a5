"""A full-text index keeps a blob's words in lower case. A scrub takes them out, or refuses."""

import sqlite3
from contextlib import closing

import pytest
from conftest import write
from make import blob, leaks, placeholder, selected, transcript

from thoughtleaks import ThoughtleaksError, scrub_bytes

BLOB = blob("CLAUDE", 600)
TEXT = transcript(BLOB)
FTS5 = ["fts5(body{})", "fts5(body, tokenize=porter{})", "fts5(body, tokenize='trigram'{})"]
FTS5 += ["fts5(body, detail=none, prefix=3{})"]
FTS4 = ["fts4(body{})", "fts4(body, tokenize=porter{})", "fts4(body, tokenize=unicode61{})"]
TABLE = "create table t(id integer primary key, body); insert into t values (1, ?), (2, 'pears'), (3, 'plums');"


def made(script, secure_delete="on"):
    with closing(sqlite3.connect("made.db", isolation_level=None)) as database:
        start = f"pragma synchronous = off; pragma secure_delete = {secure_delete};"
        database.executescript(start + script.replace("?", f"'{TEXT}'"))
    with open("made.db", "rb") as file:
        return file.read()


def matches_after_a_scrub(data, *words):
    """The rows that SQLite finds for each word, in a result where it finds no piece of the blob."""
    clean = scrub_bytes(data)
    assert not leaks(clean.decode("latin-1").lower(), BLOB.lower())
    with closing(sqlite3.connect(write("clean.db", clean))) as database:
        check = "pragma integrity_check"  # A newer SQLite complains of a partial FTS4 index, before and after.
        assert database.execute(check).fetchall() in ([("ok",)], *selected(data, check))
        assert not database.execute("select 1 from sqlite_master where name like '%thoughtleaks%'").fetchall()
        search = "select rowid from f where f match ?"
        piece = max(BLOB.replace("/", "+").split("+")[1:-1], key=len)
        assert database.execute(search, [piece]).fetchall() == []
        return [[row for (row,) in database.execute(search, [word])] for word in words]


@pytest.mark.parametrize("module", [*FTS5, *FTS4, "fts3(body{})"])
def test_a_deleted_row_of_an_index_with_its_own_text(module):
    script = f"create virtual table f using {module.format('')}; insert into f values (?), ('pears');"
    assert matches_after_a_scrub(made(script + "delete from f where rowid = 1;" + TABLE), "pears") == [[2]]


@pytest.mark.parametrize("module", ["fts5(body)", "fts4(body)"])
def test_a_deleted_row_that_is_found_only_in_free_space(module):
    script = f"create virtual table f using {module}; insert into f values (?), ('pears');"
    assert matches_after_a_scrub(made(script + "delete from f where rowid = 1;", "off"), "pears") == [[2]]


@pytest.mark.parametrize("module", [*FTS5, *FTS4])
@pytest.mark.parametrize("source", ["t", "v"])
def test_an_external_index_keeps_its_own_choice_of_rows(module, source):
    script = TABLE + "create view v as select id as rowid, body from t;"
    script += f"create virtual table f using {module.format(f', content={source}')};"
    script += "insert into f(rowid, body) select id, body from t where id < 3;"
    word = placeholder(BLOB).rstrip("=")
    assert matches_after_a_scrub(made(script), "apples", "pears", "plums", word) == [[1], [2], [], [1]]


def test_an_index_over_a_view_that_takes_a_part_of_each_row():
    script = TABLE + """
        create view v as select id as n, json_extract(body, '$.content') as "its text" from t where json_valid(body);
        create virtual table f using fts5("its text", content='v', content_rowid='n');
        insert into f(f) values ('rebuild');
    """  # fmt: skip
    assert matches_after_a_scrub(made(script), "apples", "assistant", "pears") == [[1], [], []]


@pytest.mark.parametrize("module", ["fts5(body, content=t, columnsize=0)", "fts4(content=t, matchinfo=fts3)"])
def test_an_external_index_that_keeps_no_sizes(module):
    script = TABLE + f"create virtual table f using {module}; insert into f(f) values ('rebuild');"
    assert matches_after_a_scrub(made(script), "apples", "plums") == [[1], [3]]


@pytest.mark.parametrize("module", [*FTS5, *FTS4])
def test_a_row_that_was_deleted_behind_the_back_of_its_index(module):
    script = TABLE + f"create virtual table f using {module.format(', content=t')};"
    script += "insert into f(f) values ('rebuild'); delete from t where id = 1;"
    assert matches_after_a_scrub(made(script, "off"), "apples", "pears") == [[], [2]]


@pytest.mark.parametrize("module", [*FTS5, *FTS4])
@pytest.mark.parametrize("source", ["t", "''"])
def test_an_index_of_other_text_is_left_as_it_is(module, source):
    script = TABLE + f"create virtual table f using {module.format(f', content={source}')};"
    script += "insert into f(rowid, body) values (1, 'summary');"
    assert matches_after_a_scrub(made(script), "summary", "apples") == [[1], []]


@pytest.mark.parametrize("module", FTS5)
def test_a_deleted_row_of_an_index_without_text(module):
    script = TABLE + f"""create virtual table f using {module.format(", content=''")};"""
    script += "insert into f(rowid, body) select * from t; insert into f(f, rowid, body) values ('delete', 1, ?);"
    assert matches_after_a_scrub(made(script), "apples", "pears") == [[], [2]]


@pytest.mark.parametrize("module", [*FTS5, FTS4[0], FTS4[2], "fts5(body, tokenize=trigram, detail=none{})"])
@pytest.mark.parametrize("source", ["t", "''"])
@pytest.mark.parametrize("end", ["", "delete from t where id = 1;"], ids=["live", "deleted"])
def test_a_blob_in_an_index_that_cannot_be_filled_again_is_refused(module, source, end):
    script = TABLE + f"create virtual table f using {module.format(f', content={source}')};"
    script += "insert into f(rowid, body) values (1, ?), (2, 'other text');"
    with pytest.raises(ThoughtleaksError, match=r"a piece of a blob|full-text index"):
        scrub_bytes(made(script + end, "off"))


def test_a_copy_in_lower_case_is_refused():
    with pytest.raises(ThoughtleaksError, match="a piece of a blob"):
        scrub_bytes(made(TABLE + f"create table search as select lower('{BLOB}')"))


@pytest.mark.parametrize("holds_the_blob", [False, True])
def test_an_index_with_a_tokenizer_of_its_own_program(holds_the_blob):
    script = TABLE + "create virtual table f using fts5(body, tokenize=porter); insert into f values "
    data = made(script + ("(?)" if holds_the_blob else "('pears')")).replace(b"=porter", b"=theirs")
    if holds_the_blob:
        with pytest.raises(ThoughtleaksError, match="needs an extension"):
            scrub_bytes(data)
    else:
        assert placeholder(BLOB).encode() in scrub_bytes(data)
