"""Who is answered, what can be read, and what is left behind."""

import signal
import socket
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from nondetect.browser import tasks
from nondetect.browser.confinement import leads_outside, safe_name
from nondetect.browser.forms import arguments, offered
from nondetect.browser.processes import Pool, Task
from nondetect.browser.questions import QUESTIONS
from nondetect.browser.workspace import MOST_UPLOAD_BYTES
from nondetect.errors import InputError
from nondetect.options import Amount, InputFile
from nondetect.results.outputs import OutputFile
from serving import (
    COMMAND,
    PATIENCE,
    Served,
    downloaded,
    enter,
    eventually,
    have_ended,
    press,
    run,
    serving,
    upload,
)
from support import command

VALUES = "value\n24\n<5\n61\n13\n"
ACCEPTABLE = "Is exposure acceptable?"


def test_it_listens_on_loopback_only(served):
    sockets = psutil.Process(served.process.pid).net_connections()
    listening = [tuple(x.laddr) for x in sockets if x.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", served.port)]


def test_every_address_needs_the_key(page, served):
    press(page, ACCEPTABLE)
    key = served.address.partition("key=")[2]
    form = page.url.partition("?")[0]
    origin = f"http://127.0.0.1:{served.port}"
    for url in (form, f"{form}?key={key[:-1]}", f"{origin}/?key=é", f"{origin}/static/page.js"):
        assert page.goto(url).status == 403
        assert key not in page.content()
    assert served.ask("/stop", {}).status == 403
    assert page.context.cookies() == []


def test_the_browser_is_started_with_a_key_that_serves_once(tmp_path):
    recorder, record = tmp_path / "browser", tmp_path / "opened"
    recorder.write_text(f'#!/bin/sh\necho "$1" > {record}\n')
    recorder.chmod(0o700)
    with serving(tmp_path, COMMAND[:-1], BROWSER=str(recorder)) as served:
        eventually(lambda: record.exists() and record.read_text())
        once = Served(served.process, record.read_text().strip()).path("/")
        assert once != served.path("/")
        assert served.ask(once).headers["Location"] == served.path("/")
        assert served.ask(once).status == 403


def test_other_hosts_and_origins_are_refused(served):
    """Only the headers differ: each request goes to the test's own server."""
    home, stop = served.path("/"), served.path("/stop")
    assert served.ask(home, Host=f"localhost:{served.port}").status == 200
    for host in (f"other.example:{served.port}", "127.0.0.1", f"127.0.0.1.example:{served.port}"):
        assert served.ask(home, Host=host).status == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1"):
        assert served.ask(stop, {}, Origin=origin).status == 403


def test_a_page_on_another_port_cannot_use_it_even_with_the_key(page, served):
    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            html = f"<form method=post action='{served.url('/stop')}'><button>Send</button></form>"
            self.wfile.write(html.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Other) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        press(page, "Send")
        assert "does not answer other sites" in page.content()
        other.shutdown()
    framed = served.ask(served.path("/"), Sec_Fetch_Site="same-site", Sec_Fetch_Dest="iframe")
    assert framed.status == 403


def test_a_field_cannot_name_a_path(page, tmp_path):
    weights = tmp_path / "weights.csv"
    weights.write_text("a,b,c,d,e\n1,1,1,1,1\n")
    press(page, ACCEPTABLE)
    upload(page, ("values.csv", VALUES))
    enter(page, oel=50, judgement=weights)
    run(page)
    assert "cannot name a path" in page.locator("#error-judgement").inner_text()
    enter(page, judgement="10,20,40,20,10")
    run(page)
    assert "--judgement" in page.locator("#command").text_content()


@pytest.mark.parametrize("verb", QUESTIONS)
def test_no_option_takes_a_path_or_a_scheduler(verb):
    own = QUESTIONS[verb].verb
    assert arguments(own, {"scheduler": ["anything"], "report": ["x.html"]}, {}) == {}
    for option in offered(own):
        if isinstance(option, OutputFile) or option.positional:
            assert arguments(own, {option.name: ["/folder/x.csv"]}, {}) == {}
        elif isinstance(option, InputFile | Amount):
            with pytest.raises(InputError, match="cannot name a path"):
                arguments(own, {option.name: ["/folder/x.csv"]}, {})


def test_what_counts_as_a_path():
    paths = ["/a", "~/a", "~a", "../a", "a/../../b", "a, /b", "-", ".", r"C:\a", r"\\a\b", r"..\a"]
    assert [text for text in paths if not leads_outside(text)] == []
    assert not any(map(leads_outside, ["5 mg/m3", "soc", "1,2,3", "limit (mg/L)", "x=c(1, 2:5)"]))


def test_a_run_cannot_open_a_file_outside_its_folder_whatever_names_it(tmp_path):
    scratch, folder, outside = tmp_path / "page" / "scratch", tmp_path / "run", tmp_path / "x.csv"
    scratch.mkdir(parents=True)
    folder.mkdir()
    outside.write_text(VALUES)
    with closing(Pool(scratch, 1)) as pool:
        for verb, given in [
            ("fit", {"data": str(outside)}),
            ("fit", {"data": "../x.csv"}),
            ("show", {"saved": str(outside)}),
            ("replicate", {"model": str(outside)}),
            ("replicate", {"model": "model { y ~ dnorm(0, 1) }", "data": [str(outside)]}),
            ("decide", {"oel": 1, "scenario": str(outside)}),
        ]:
            with pytest.raises(InputError, match="only files that were uploaded"):
                pool.run(Task(tasks.analyse, folder, verb, given))


def test_an_uploads_name_is_never_a_path_or_a_program(page, tmp_path):
    names = {"../../a.csv": "a.csv", r"C:\b.csv": "b.csv", "~c.csv": "_c.csv", "-": "_"}
    names |= {
        ".Rprofile": "_Rprofile",
        "matplotlibrc": "_matplotlibrc",
        "é 1.csv": "é 1.csv",
    }
    assert {name: safe_name(name) for name in names} == names
    assert len(safe_name("é" * 500 + ".csv").encode()) < 200
    press(page, "Run a published model")
    upload(page, ("loky.py", "model { y ~ dnorm(0, 1) }"))  # JAGS's workers import loky.
    run(page)
    assert "\njags,y," in downloaded(page, "Table").read_text()


def test_names_and_labels_stay_text(page):
    tag, product = "<img src=x onerror=alert(1)>", "{{ 7 * 7 }}"
    cells = "".join(f'"{label}",{x}\n' for label in (tag, product, "=1+1") for x in (1, 2, 5))
    press(page, ACCEPTABLE)
    upload(page, (f"{tag}.csv", f"<b>task,value\n{cells}"))
    enter(page, by="<b>task", oel='"><i>')
    run(page)
    assert page.input_value("#field-oel") == '"><i>'
    assert page.locator(".upload a").inner_text() == f"{tag}.csv"
    assert page.locator("main :is(img, b, i)").count() == 0
    enter(page, oel=10)
    run(page)
    assert {tag, product} <= {x.strip() for x in page.locator("th, td").all_text_contents()}
    assert page.locator("main :is(img[onerror], b, i)").count() == 0
    assert "\n'=1+1," in downloaded(page, "Table").read_text()
    press(page, "Questions")
    assert f"{tag}.csv" in page.locator(".work li").first.inner_text()


def test_an_upload_has_a_stated_limit(page, tmp_path):
    with (large := tmp_path / "large.csv").open("wb") as file:
        file.truncate(MOST_UPLOAD_BYTES + 1)
    press(page, ACCEPTABLE)
    assert "Up to 100 MB" in page.locator("#help-data").inner_text()
    with page.expect_response(lambda response: "/typed" in response.url):
        enter(page, oel=50)
    page.set_input_files("#field-data", large)
    assert "at most 100 MB" in page.locator("#field-data").evaluate("x => x.validationMessage")
    with page.expect_navigation():
        page.locator("form.analysis").evaluate("form => form.submit()")  # as without script
    assert "at most 100 MB" in page.locator("#error-data").inner_text()
    assert page.input_value("#field-oel") == "50"


@pytest.mark.parametrize("how", ["Stop", "SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_is_left_when_it_stops(how, browser, tmp_path):
    with serving(tmp_path) as served, browser.new_context() as context:
        page = context.new_page()
        page.goto(served.url("/example/read"), timeout=PATIENCE)
        (folder,) = tmp_path.iterdir()
        assert folder.stat().st_mode & 0o077 == 0
        assert list(folder.rglob("simulated_wells.csv"))
        workers = served.descendants()
        if how == "Stop":
            page.on("dialog", lambda dialog: dialog.accept())
            press(page, "Stop")
            assert page.locator("h1").inner_text() == "nondetect has stopped"
        else:
            served.process.send_signal(getattr(signal, how))
        assert served.process.wait(60) == (-9 if how == "SIGKILL" else 0)
        eventually(lambda: have_ended(workers) and not list(tmp_path.iterdir()))


def test_a_busy_port_gets_a_clear_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = command("app", "--no-browser", "--port", port)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: Port {port} is in use")
    assert "--port" in done.stderr


@pytest.mark.parametrize(
    "words",
    [
        [sys.executable, "-c", "import nondetect as nd; nd.app(no_browser=True); print('after')"],
        ["Rscript", "-e", "nondetect::nd_app(no_browser = TRUE); cat('after')"],
    ],
    ids=["python", "r"],
)
def test_python_and_r_serve_it_too_and_go_on_afterwards(words, tmp_path):
    with serving(tmp_path, words) as served:
        form = served.ask(served.path("/example/read")).headers["Location"]
        assert "below 1 µg/L" in served.ask(form).text
        served.process.send_signal(signal.SIGINT)
        assert served.process.wait(60) == 0
        assert "after" in served.process.stdout.read()
        assert not list(tmp_path.glob("nondetect-*"))
