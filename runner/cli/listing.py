"""The `list` command."""

from runner.cli.terminal import print_table
from runner.files import options_in, read_config
from runner.folders import CONF, STUDIES


def list_command() -> None:
    problems = {name: read_config("problem", name) for name in options_in("problem")}
    rows = [
        [
            name,
            fields["suite"],
            ", ".join(fields.get("inputs") or fields["variables"]),
            fields["title"],
        ]
        for name, fields in problems.items()
    ]
    rows.sort(key=lambda row: (row[1] != "paper", row[1]))
    print_table(["PROBLEM", "SUITE", "INPUTS", ""], rows)
    print()
    backends = [[name, read_config("backend", name)["about"]] for name in options_in("backend")]
    print_table(["BACKEND", ""], backends)
    for title, folder in (
        ("PROTOCOL", CONF / "protocol"),
        ("SAMPLING", CONF / "sampling"),
        ("STUDY (-cn)", STUDIES),
    ):
        print()
        # Each of these files says in its first line what it is.
        files = sorted(folder.glob("*.yaml"))
        print_table(
            [title, ""],
            [[f.stem, f.read_text("utf-8").partition("\n")[0].lstrip("# ")] for f in files],
        )
