"""The addresses of the page. A form is changed only by POST, which always ends in a redirect."""

import hashlib
import io
import re
import threading
from collections.abc import Mapping
from typing import Any

from flask import (
    Blueprint,
    Flask,
    abort,
    current_app,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from nondetect.bridges.files import shipped
from nondetect.browser import forms, preview, tasks
from nondetect.browser.guards import Keys, guard
from nondetect.browser.processes import Cancelled, Task
from nondetect.browser.questions import QUESTIONS, TOPICS
from nondetect.browser.workspace import MOST_UPLOAD_BYTES, Draft, Run, Workspace
from nondetect.errors import InputError, NondetectError, OpenQuestion
from nondetect.options import SECTIONS, listed
from nondetect.results.register import VERDICT_COLOURS

PATIENCE_SECONDS = 1.5  # A quicker run goes straight to its result.
PASTED = "pasted.txt"
BARE_RESULT = re.compile(r"(?i)\s*([<>≤≥]? ?-?[\d.,]+(e[-+]?\d+)?|\[[\d., -]+\]|nd) *\n[^\t]*$")
TOO_LARGE = (
    f"The page takes at most {MOST_UPLOAD_BYTES // 10**6} MB at a time. Remove unused columns, or "
    "give the file to the command line."
)

page = Blueprint("page", __name__)


def site(workspace: Workspace, keys: Keys, stopped: threading.Event) -> Flask:
    flask = Flask(__package__)
    flask.config.update(
        WORKSPACE=workspace,
        STOPPED=stopped,
        MAX_CONTENT_LENGTH=MOST_UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=MOST_UPLOAD_BYTES,
    )
    flask.jinja_loader = ChoiceLoader(
        [PackageLoader("nondetect.browser"), PackageLoader("nondetect.results", "")]
    )
    flask.jinja_env.trim_blocks = flask.jinja_env.lstrip_blocks = True
    flask.jinja_env.filters.update(spelt=forms.in_words, answer_field=_answer_field)
    flask.jinja_env.globals.update(
        SECTIONS=SECTIONS,
        TOPICS=TOPICS,
        QUESTIONS=QUESTIONS,
        FILTERS=preview.FILTERS,
        MOST_UPLOAD_BYTES=MOST_UPLOAD_BYTES,
        TOO_LARGE=TOO_LARGE,
    )
    guard(flask, keys)
    flask.register_blueprint(page)
    return flask


@page.get("/")
def home() -> Any:
    runs = [*_workspace().runs.values()]
    drafts = [draft for draft in [*_workspace().drafts.values()] if draft.data]
    done = [run for run in runs if not run.error]
    waiting = [x for x in drafts if x.id not in {run.draft.id for run in done}]
    return render_template("home.html", runs=done[::-1], drafts=waiting[::-1])


@page.get("/ask/<verb>")
def ask(verb: str) -> Any:
    return _to_form(_workspace().keep(Draft(_found(QUESTIONS, verb))))


@page.get("/example/<verb>")
def example(verb: str) -> Any:
    question = _found(QUESTIONS, verb)
    draft = Draft(question, {name: listed(x) for name, x in question.typed.items()})
    for option, name in question.files.items():
        with shipped("examples", name).open("rb") as file:
            draft.files[option] = [_workspace().upload(name, file)]
    if question.takes == "code" and draft.data:
        draft.typed["pasted"] = [draft.data.path.read_text(encoding="utf-8").strip()]
    return _to_form(_workspace().keep(draft))


@page.get("/forms/<id>")
def form(id: str) -> Any:
    return render_template("form.html", **_form_parts(_found(_workspace().drafts, id)))


@page.get("/forms/<id>/reading")
def reading(id: str) -> Any:
    return render_template("reading.html", **_form_parts(_found(_workspace().drafts, id)))


@page.post("/forms/<id>/typed")
def remember(id: str) -> Any:
    _take_typed(_found(_workspace().drafts, id))
    return "", 204


@page.post("/forms/<id>")
def submit(id: str) -> Any:
    return _submitted(_found(_workspace().drafts, id))


@page.post("/runs/<id>")
def change(id: str) -> Any:
    """A result keeps its own form, so a change begins a new one."""
    return _submitted(_workspace().keep(_found(_workspace().runs, id).form.copy()))


@page.get("/runs/<id>")
def run(id: str) -> Any:
    found = _found(_workspace().runs, id)
    if not found.ended.is_set():
        return render_template("running.html", run=found)
    if found.error:
        return _to_form(found.draft)
    _, outcome = _finished(id)
    pictures = {
        # Drawn at 1.6 pixels to each of the screen's, and only once they come into view.
        kind: {
            "loading": "lazy",
            "srcset": f"{url_for('.plot', id=id, number=number)} 1.6x",
            "alt": f"Plot: {kind.replace('_', ' ')}. The tables give its figures.",
        }
        for number, kind in enumerate(outcome.plots)
    }
    return render_template(
        "result.html",
        **outcome.report,
        run=found,
        traces=pictures.pop("traces", None),
        pictures=[*pictures.values()],
        sketched=True,
        group_address=lambda group: url_for(".group", id=id, number=group),
    )


@page.get("/runs/<id>/groups/<int:number>")
def group(id: str, number: int) -> Any:
    found, outcome = _finished(id)
    _found(dict(outcome.report["sections"]), number)
    section = _workspace().printers.run(Task(tasks.section, found.folder, number))
    return render_template("group.html", run=found, section=section)


@page.get("/report.css")
def report_style() -> Any:
    return render_template("report.css", colours=VERDICT_COLOURS), {"Content-Type": "text/css"}


@page.get("/runs/<id>/progress")
def progress(id: str) -> Any:
    found = _found(_workspace().runs, id)
    if found.ended.wait(0.4):
        return "", 204
    return render_template("progress.html", run=found)


@page.post("/runs/<id>/cancel")
def cancel(id: str) -> Any:
    found = _found(_workspace().runs, id)
    _workspace().analysts.cancel(found.task)
    found.ended.wait()
    return _to_run(found)


@page.get("/uploads/<id>")
def upload(id: str) -> Any:
    path = _found(_workspace().uploads, id).path
    return send_file(path, "application/octet-stream", as_attachment=True)


@page.get("/runs/<id>/plots/<int:number>.png")
def plot(id: str, number: int) -> Any:
    found, outcome = _finished(id)
    task = Task(tasks.draw, found.folder, _found(dict(enumerate(outcome.plots)), number))
    return send_file(io.BytesIO(_workspace().printers.run(task)), "image/png")


@page.get("/runs/<id>/files/<name>")
def download(id: str, name: str) -> Any:
    found, outcome = _finished(id)
    _found(outcome.downloads, name)
    content = _workspace().printers.run(Task(tasks.download, found.folder, name))
    return _attachment(content, found.form, name.removeprefix("nondetect-"))


@page.post("/stop")
def stop() -> Any:
    # A moment later, so that this last screen still gets its style.
    threading.Timer(0.5, current_app.config["STOPPED"].set).start()
    return render_template("stopped.html")


@page.app_errorhandler(HTTPException)
def not_served(error: HTTPException) -> Any:
    reasons = {404: "There is nothing at this address.", 413: TOO_LARGE}
    reason = reasons.get(error.code or 0, error.description)
    return render_template("problem.html", reason=reason), error.code


@page.app_errorhandler(NondetectError)
def not_made(error: NondetectError) -> Any:
    return render_template("problem.html", reason=forms.in_words(error.message)), 422


def _submitted(draft: Draft) -> Any:
    """Take in the whole form, then do what its button asks."""
    draft.error = None
    try:
        _take_typed(draft)
        _take_files(draft)
        _take_answers(draft)
        if verb := request.form.get("ask"):
            return _to_form(_workspace().keep(_asking(draft, verb)))
        if request.form.get("do") == "layout":
            return _attachment(_workspace().layout(draft), draft, "layout.toml")
        if request.form.get("do") == "run":
            started = _workspace().start(draft)
            started.ended.wait(PATIENCE_SECONDS)
            return _to_run(started)
    except RequestEntityTooLarge:
        while request.environ["wsgi.input"].read(1 << 20):
            pass  # A browser hears no answer until it has sent everything.
        draft.error = InputError(TOO_LARGE)
    except NondetectError as error:
        draft.error = error
    return _to_form(draft)


def _take_typed(draft: Draft) -> None:
    known = {"pasted", *(option.name for option in forms.offered(draft.question.verb))}
    for name, values in request.form.lists():
        if name == "pasted":  # A first cell may be empty, so tabs are kept.
            draft.typed[name] = [x.replace("\r\n", "\n") for x in values if x.strip()]
        elif name in known or name.startswith("answer."):
            draft.typed[name] = [x.replace("\r\n", "\n").strip() for x in values if x.strip()]


def _take_files(draft: Draft) -> None:
    """The form names its own uploads, so what runs is what this tab shows."""
    workspace, removed = _workspace(), request.form.get("remove")
    for option in draft.question.verb.options:
        if not forms.takes_files(option):
            continue
        held = draft.files.get(option.name, [])
        if ids := request.form.getlist(f"uploaded.{option.name}"):
            held = [_found(workspace.uploads, x) for x in ids if x and x != removed]
        sent = [x for x in request.files.getlist(f"upload.{option.name}") if x.filename]
        new = [workspace.upload(x.filename or "", x.stream) for x in sent]
        if option.positional and "pasted" in request.form:
            if new or removed in ids:
                draft.typed["pasted"] = []
            elif pasted := _with_heading("".join(draft.typed["pasted"])).encode():
                is_same = held and held[0].path.read_bytes().strip() == pasted.strip()
                new = [] if is_same else [workspace.upload(PASTED, io.BytesIO(pasted))]
        is_folder = option.positional and draft.question.takes == "code"
        several = [*held, *new] if option.many else new or held
        draft.files[option.name] = several if option.many or is_folder else several[-1:]


def _with_heading(pasted: str) -> str:
    """A column of results is often copied without its heading."""
    return f"result\n{pasted}" if BARE_RESULT.match(pasted) else pasted


def _take_answers(draft: Draft) -> None:
    """An answer becomes an option's value, which can then be seen and changed like any other."""
    options = {option.name: option for option in forms.offered(draft.question.verb)}
    for name in [name for name in draft.typed if name.startswith("answer.")]:
        values, option = draft.typed.pop(name), options.get(name.split(".")[1])
        if option and values:
            before = draft.typed.get(option.name, []) if option.many else []
            draft.typed[option.name] = [*dict.fromkeys([*before, values[-1]])]


def _answer_field(question: OpenQuestion) -> str:
    return f"answer.{question.option}.{hashlib.sha256(question.text.encode()).hexdigest()[:8]}"


def _asking(draft: Draft, verb: str) -> Draft:
    """Another question of the same file, with how to read it and what else the two share."""
    question = _found(QUESTIONS, verb)
    own = {o.name for o in question.verb.options if o.section in ("main", "reading")}
    shared = own - {"method"} | {"pasted"}
    return Draft(
        question,
        {name: x for name, x in draft.typed.items() if name in shared},
        {name: x for name, x in draft.files.items() if name in shared},
    )


def _form_parts(draft: Draft) -> dict[str, Any]:
    rows = request.args.get("rows", "all")
    _found(preview.FILTERS, rows)
    shown = _workspace().preview(draft, rows, request.args.get("page", 1, int))
    fields = draft.fields(draft.error)
    # The run's own questions come first, since the verb may read the file in its own way.
    asking = [x for x in (draft.error, shown and shown.error) if getattr(x, "questions", ())][:1]
    names = {field.name for field in fields}
    asked = [x for error in asking for x in getattr(error, "questions", ()) if x.option in names]
    draft.columns = shown.columns if shown else ()
    return {
        "draft": draft,
        "fields": fields,
        "preview": shown,
        "asked": asked,
        "asking": asking[0] if asking else None,
        "cancelled": isinstance(draft.error, Cancelled),
    }


def _workspace() -> Workspace:
    return current_app.config["WORKSPACE"]


def _found[K, T](things: Mapping[K, T], key: K) -> T:
    return things[key] if key in things else abort(404)


def _finished(id: str) -> tuple[Run, tasks.Outcome]:
    found = _found(_workspace().runs, id)
    return found, found.outcome or abort(404)


def _to_form(draft: Draft) -> Any:
    return redirect(url_for(".form", id=draft.id), 303)


def _to_run(run: Run) -> Any:
    return redirect(url_for(".run", id=run.id), 303)


def _attachment(content: bytes, draft: Draft, name: str) -> Any:
    name = f"{draft.data.path.stem}-{name}" if draft.data else name
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)
