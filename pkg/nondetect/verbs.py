"""What makes a function a verb: its options are checked, its call recorded and its files written.

Python, the command line and R all call a verb through `run`.
"""

import dataclasses
import functools
import inspect
import textwrap
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from nondetect.errors import InputError
from nondetect.options import SECTIONS, Amount, InputFile, Option
from nondetect.results import outputs as files
from nondetect.results.outputs import OutputFile
from nondetect.results.provenance import Call, file_checksums, kept, watching_streams
from nondetect.results.result import Result
from nondetect.words import suggestion


@dataclasses.dataclass(frozen=True)
class Verb:
    """A function, with its options in the order of `SECTIONS`.

    Attributes:
        bundles: Parameters that are a dataclass of options, such as `Sampling`.
    """

    name: str
    summary: str
    function: Callable[..., Result]
    options: Sequence[Option]
    bundles: Mapping[str, Any]

    def run(self, given: Mapping[str, Any], more: Sequence[Option] = ()) -> Result:
        """`more` are the options of a front end, such as its outputs."""
        options = [*self.options, *more]
        parsed = _parsed(self.name, options, given)
        inputs = [
            source
            for option in options
            if isinstance(option, InputFile | Amount)  # Exposure limits may be in a file.
            for source in (parsed[option.name] if option.many else [parsed[option.name]])
        ]
        own = [o for o in self.options if isinstance(o, OutputFile) and parsed[o.name]]
        extra = [o for o in more if isinstance(o, OutputFile) and parsed[o.name]]
        files.check_all([*own, *extra], parsed, inputs)
        try:
            result = self._computed(parsed, inputs)
        except InputError as error:
            for output in own:
                if output.name == "draft" and error.draft:
                    files.write_all(output.checked_files({parsed["draft"]: error.draft}, inputs))
            raise
        planned = {output.name: output.plan(result, parsed, inputs) for output in own}
        said = [output.account(parsed, planned[output.name]) for output in own]
        result = replace(result, written=said) if said else result
        planned |= {output.name: output.plan(result, parsed, inputs) for output in extra}
        files.write_all(*planned.values())
        return result

    def _computed(self, parsed: Mapping[str, Any], inputs: Sequence[object]) -> Result:
        keywords = {o.name: parsed[o.name] for o in self.options if not isinstance(o, OutputFile)}
        recorded = dict(parsed)
        for name, bundle in self.bundles.items():
            own = {field.name: keywords.pop(field.name) for field in dataclasses.fields(bundle)}
            keywords[name] = bundle(**{key: x for key, x in own.items() if x is not None})
            recorded |= vars(keywords[name])  # with the seed that was chosen
        arguments = {
            option.name: kept(recorded[option.name], option)
            for option in self.options
            if option.positional or not _is_default(option, recorded[option.name])
        }
        positional = [keywords.pop(option.name) for option in self.options if option.positional]
        checksums = file_checksums(inputs)
        with watching_streams() as streams, _interruptible():
            result = self.function(*positional, **keywords)
        if result.call or not positional:
            return result
        return replace(result, call=Call(self.name, arguments, checksums | streams))


@contextmanager
def _interruptible() -> Iterator[None]:
    """Ctrl-C during a call of numba's comes back wrapped in SystemErrors."""
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise


def verb[R: Result](**outputs: OutputFile) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Make a verb of a function whose parameters are `Annotated` with options.

    The function gets checked values, and writes no files. `outputs` are further options, whose
    files are made from its result.
    """

    def decorate(function: Callable[..., R]) -> Callable[..., R]:
        hints = typing.get_type_hints(function, include_extras=True)
        bundles = {
            name: hint
            for name, hint in hints.items()
            if name != "return" and dataclasses.is_dataclass(hint)
        }
        options = [*_options(function, hints, bundles)]
        options += [replace(output, name=name) for name, output in outputs.items()]
        options.sort(key=lambda option: [*SECTIONS].index(option.section))
        summary = inspect.getdoc(function) or ""
        return _callable(Verb(function.__name__, summary, function, options, bundles))

    return decorate


def variant[R: Result](
    original: Callable[..., R], name: str, summary: str, **defaults: object
) -> Callable[..., R]:
    """The same verb under another name, with other defaults."""
    own = verb_of(original)
    options = [replace(o, default=defaults.get(o.name, o.default)) for o in own.options]
    return _callable(replace(own, name=name, summary=summary, options=options))


def verb_of(function: Callable[..., Result]) -> Verb:
    return typing.cast(Any, function).verb


def _options(
    function: Callable[..., Result], hints: Mapping[str, Any], bundles: Mapping[str, Any]
) -> Iterator[Option]:
    for name, parameter in inspect.signature(function).parameters.items():
        if name in bundles or parameter.kind is parameter.VAR_KEYWORD:
            shared = bundles.get(name) or typing.get_args(hints[name])[0]
            for key, hint in typing.get_type_hints(shared, include_extras=True).items():
                yield replace(hint.__metadata__[0], name=key, default=getattr(shared, key, None))
        else:
            option = replace(hints[name].__metadata__[-1], name=name, default=parameter.default)
            positional = parameter.kind is parameter.POSITIONAL_ONLY
            yield replace(option, positional=True, section="main") if positional else option


def _callable(own: Verb) -> Callable[..., Any]:
    """A plain function, whose signature and help list every option."""
    first = [option.name for option in own.options if option.positional]

    @functools.wraps(own.function, assigned=["__module__"])
    def call(*arguments: Any, **keywords: Any) -> Result:
        if len(arguments) > len(first):
            raise InputError(f"{own.name} takes its options by name, as in `level=0.9`.")
        return own.run(dict(zip(first, arguments, strict=False)) | keywords)

    kinds = {True: inspect.Parameter.POSITIONAL_OR_KEYWORD, False: inspect.Parameter.KEYWORD_ONLY}
    parameters = [
        inspect.Parameter(o.name, kinds[o.positional], default=o.default) for o in own.options
    ]
    lines = [
        textwrap.fill(f"    {o.name}: {o.help}", 96, subsequent_indent=" " * 8) for o in own.options
    ]
    call.__name__ = call.__qualname__ = own.name
    call.__doc__ = "\n".join([own.summary, "", "Args:", *lines])
    vars(call).update(verb=own, __signature__=inspect.Signature(parameters))
    return call


def _parsed(name: str, options: Sequence[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    known = [option.name for option in options]
    for unknown in given.keys() - set(known):
        raise InputError(f'{name} has no option "{unknown}". {suggestion(unknown, known)}')
    parsed = {}
    for option in options:
        value = given.get(option.name)
        if value is None and option.required:
            raise InputError(f"Give {option.subject}. {option.help}")
        parsed[option.name] = option.parsed(option.default if value is None else value)
    return parsed


def _is_default(option: Option, value: object) -> bool:
    if option.required:
        return False
    default = option.parsed(option.default)
    return type(value) is type(default) and (value == default if default else not value)
