"""A scenario's transcript as a shell script, which needs kubectl and nothing of the suite's."""

import json
import re
import shlex
from collections.abc import Iterator
from importlib.resources import files

from ktconform.report import account, reproduction, symptoms
from ktconform.report.escape import one_line
from ktconform.report.model import Finding, Look, Request, ScenarioResult, Transcript

_PATCH_TYPES = {"application/json-patch+json": "json", "application/strategic-merge-patch+json": "strategic"}
_NAME = re.compile(r"[a-z0-9.-]+")
_SHORTEST_QUOTE = 12


def render(result: ScenarioResult, transcript: Transcript) -> str:
    """It exits 1 if it sees what the run saw, 0 if it sees something else, and 2 if it cannot tell."""
    body = "\n".join(_Script(result, transcript).lines())
    return "\n".join(["#!/bin/sh", f"# {one_line(result.id)}: {one_line(result.title)}", *_functions(body), body])


def judges(result: ScenarioResult, transcript: Transcript) -> bool:
    """Whether the script can tell by itself that the defect has shown."""
    return bool(_Script(result, transcript).tests())


def clean_up(transcript: Transcript) -> str:
    """The commands that remove what the script leaves."""
    made = [
        f"{each.resource}/{_name_in(each)}"
        for each in transcript.requests
        if each.method == "POST" and not (each.namespace or each.name or each.refusal or "dryRun" in each.options)
    ]
    return shlex.join(["kubectl", "delete", "--ignore-not-found", *made]) if made else ""


def _name_in(request: Request) -> str:
    metadata = request.body.get("metadata") if isinstance(request.body, dict) else None
    return str(metadata.get("name", "")) if isinstance(metadata, dict) else ""


def _functions(body: str) -> list[str]:
    """The settings and those functions of `script.sh` that the script calls, directly or not."""
    head, *blocks = (files(__package__) / "templates" / "script.sh").read_text(encoding="utf-8").split("\n\n")
    kept: list[str] = []
    for block in reversed(blocks):
        name = re.findall(r"^(\w+)\(\)", block, re.MULTILINE)[0]
        if re.search(rf"(^ *|[|(&] ?|if |until ){name}\b(?!:)", "\n".join([body, *kept]), re.MULTILINE):
            kept.insert(0, block.rstrip())
    return [head, *(f"\n{block}" for block in kept)]


class _Script:
    def __init__(self, result: ScenarioResult, transcript: Transcript) -> None:
        self._result, self._transcript = result, transcript
        self._steps = [step for step in result.steps if step.status != "not-run"]
        self._broken = len(self._steps) if self._steps and self._steps[-1].status == "failed" else 0
        self._final = [look for look in transcript.looks if look.step == self._broken]
        self._idle = reproduction.idle_labels(result)

    def lines(self) -> Iterator[str]:
        whens = [number for number, step in enumerate(self._steps, 1) if step.keyword == "When"]
        is_stirred = False
        for number, step in enumerate(self._steps, 1):
            yield f"\n# {one_line(f'{step.keyword} {step.text}')}"
            requests = [each for each in self._transcript.requests if each.step == number]
            # The controllers get time to finish before a change, and before whatever follows a check.
            is_due = is_stirred and bool(requests or number in self._transcript.by_hand)
            if is_due:
                yield 'sleep "$PAUSE"'
            if [number] == whens[-1:]:
                yield from (
                    f"before=$(look {_aim(look)}) || exit 2" for look in self._final if look.changed is not None
                )
            for request in requests:
                if (request.refusal or request is self._last_request()) and not (is_due and request is requests[0]):
                    yield 'sleep "$PAUSE"'
                yield from self._request(request)
            if number in self._transcript.by_hand:
                yield "echo 'Do that by hand, then press Enter.'; read -r _ </dev/tty || exit 2"
            for look in self._transcript.looks:
                if look.step == number != self._broken:
                    yield f"await {_aim(look)} {_values(look)} || stuck"
            is_stirred = not requests or any(each.method != "POST" for each in requests)
        yield from self._final_check()

    def _request(self, request: Request, output: str = "") -> Iterator[str]:
        edits, name = [], shlex.quote(request.name)
        for number, each in enumerate(request.generated, 1):
            if _NAME.fullmatch(each.value):
                aim = shlex.join([each.resource, each.namespace or "default", each.pattern, each.field])
                yield f"found{number}=$(pick {aim} {each.index + 1}) || exit 2"
                name = f'"$found{number}"' if each.value == request.name else name
                if each.value in json.dumps(request.body):
                    edits.append(f'-e "s/{each.value}/$found{number}/g"')
        is_judged = output or request.refusal or request is self._last_request()
        command = f"{'try' if is_judged else 'send'} {_arguments(request, name)}"
        command += f" -o {shlex.quote(output)}" if output else ""
        if request.method == "DELETE":
            yield f"{command} </dev/null"
            return
        text = reproduction.document(request.body, self._idle, is_whole=request.method == "POST")
        end = "EOF"
        while end in text:
            end += "_"
        if edits:
            yield f"edited=$(sed {' '.join(edits)} <<'{end}'\n{text}{end}\n)\n{command} <<EOF\n$edited\nEOF"
        else:
            yield f"{command} <<'{end}'\n{text}{end}"

    def _last_request(self) -> Request | None:
        """The request whose answer broke the scenario, if one did."""
        last = self._transcript.requests[-1] if self._transcript.requests and self._broken else None
        is_answer = self._broken and self._steps[-1].text.startswith("the request is ")
        return last if last and (is_answer or (last.step == self._broken and last.refusal)) else None

    def tests(self) -> list[str]:
        """The commands that all succeed if the defect has shown."""
        found = []
        if request := self._last_request():
            if request.refusal:
                quote = symptoms.stable_part(request.refusal)
                return [f"refused {shlex.quote(quote)}"] if len(quote) >= _SHORTEST_QUOTE else []
            if "warning" in self._steps[-1].text or ("or else" in self._steps[-1].text and not self._final):
                return []
            found.append('[ "$accepted" = yes ]')
        for look in self._final:
            if look.is_answer:
                found.append(f"answered {shlex.quote(' '.join(look.lines))}")
                continue
            compared = f'[ "$(look {_aim(look)})" {"!=" if look.changed else "="} "$before" ]'
            found.append(f"await {_aim(look)} {_values(look)}" if look.changed is None else compared)
        return found

    def _final_check(self) -> Iterator[str]:
        findings, tests = account.findings_of(self._result), self.tests()
        finding = next((each for each in findings if each.step), findings[0] if findings else None)
        if not self._broken:
            yield "\n# The final check"
        if not tests or any(not look.is_answer for look in self._final):
            yield "sleep $((5 * PAUSE))" if finding and finding.waited else 'sleep "$PAUSE"'
        for look in self._final:
            yield from self._dry_run_again(look) if look.is_answer else ()
        if finding:
            yield _echo(f"Expected: {finding.expected}")
        if tests:
            yield "if " + " &&\n   ".join(tests) + "; then"
            yield f"  {_echo(f'REPRODUCED: {_seen(finding)}')}\n  exit 1\nfi"
            yield _echo("NOT REPRODUCED: this is not what the run saw.")
            return
        for namespace, resources in self._to_show().items():
            yield shlex.join(["kubectl", "get", ",".join(resources), "-n", namespace, "-o", "yaml"])
        yield _echo(f"Compare the objects above with what the run saw: {_seen(finding)}")
        yield "exit 2"

    def _dry_run_again(self, look: Look) -> Iterator[str]:
        """The dry run whose answer broke the scenario, now printing only the fields that matter."""
        tried = [each for each in self._transcript.requests if "dryRun" in each.options]
        for request in [each for each in tried if _name_in(each) == look.pattern][-1:]:
            yield 'sleep "$PAUSE"'
            yield from self._request(request, f"jsonpath={look.fields}")

    def _to_show(self) -> dict[str, dict[str, None]]:
        shown: dict[str, dict[str, None]] = {}
        for each in self._transcript.requests:
            if each.namespace:
                shown.setdefault(each.namespace, {"pods": None})[each.resource] = None
                if "kueue" in each.resource:
                    shown[each.namespace]["workloads.kueue.x-k8s.io"] = None
        return shown


def _arguments(request: Request, name: str) -> str:
    """Those of kubectl. `name` is a word of the shell's."""
    options, content = request.options, request.options.get("Content-Type", "")
    flags = ["-n", request.namespace] if request.namespace and request.name else []
    flags += ["--as", options["Impersonate-User"]] if "Impersonate-User" in options else []
    flags += ["--dry-run=server"] if "dryRun" in options else []
    flags += [f"--subresource={request.subresource}"] if request.subresource else []
    if request.method == "DELETE":
        cascade = str((request.body or {}).get("propagationPolicy", "Background")).lower()
        flags += ["--wait=false", "--ignore-not-found", *([f"--cascade={cascade}"] if cascade != "background" else [])]
        return f"delete {shlex.quote(request.resource)} {name} {shlex.join(flags)}"
    if request.method == "PATCH" and "apply" not in content:
        flags += [f"--type={_PATCH_TYPES.get(content, 'merge')}", "--patch-file=/dev/stdin"]
        return f"patch {shlex.quote(request.resource)} {name} {shlex.join(flags)}"
    if request.method == "PATCH":
        flags += ["--server-side", f"--field-manager={options.get('fieldManager', '')}"]
        flags += ["--force-conflicts"] if options.get("force") == "true" else []
    flags += ["--validate=warn"] if options.get("fieldValidation") == "Warn" else []
    return shlex.join([{"PATCH": "apply", "PUT": "replace"}.get(request.method, "create"), *flags, "-f", "-"])


def _aim(look: Look) -> str:
    return shlex.join([look.resource, look.namespace or "default", look.pattern, look.fields])


def _values(look: Look) -> str:
    return "\\\n     " + shlex.quote("\n".join(look.lines))


def _seen(finding: Finding | None) -> str:
    return finding.seen.partition("; last warning:")[0] if finding else "it is not recorded"


def _echo(text: str) -> str:
    return f"printf '%s\\n' {shlex.quote(one_line(text, 400))}"
