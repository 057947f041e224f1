"""The `diagnose` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from grid._support.errors import InputError
from grid._support.options import Force, Json, option, output_option
from grid._support.terminal import to_json
from selfplay.cli.options import PLAYER, Details, with_options


@with_options(PLAYER)
def diagnose(
    table: Annotated[str, Argument(help="A saved table or an agent file.", metavar="TABLE")],
    gamma: Annotated[
        float | None, option("The discount that you meant. Default: inferred.", metavar="G")
    ] = None,
    against: Annotated[
        str, option("Whom it trained against. Default: random.", metavar="PLAYER|self")
    ] = "random",
    rewards: Annotated[
        str | None, option("What you meant a game to pay. Default: inferred.", metavar="W,D,L")
    ] = None,
    plot: Annotated[
        Path | None, output_option("Also save the plot as a picture.", metavar="F.png")
    ] = None,
    force: Force = False,
    details: Details = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Set a table beside the exact values, and name its bug."""
    from grid._support.figures import PICTURE_SUFFIXES, save_figure
    from grid._support.files import check_output
    from selfplay.diagnosis.diagnose import diagnose
    from selfplay.show import diagnosis_text, diagnosis_view

    if plot:
        check_output(plot, force, *PICTURE_SUFFIXES)
    elif force:
        raise InputError("--force would do nothing without --plot")
    result = diagnose(table, gamma=gamma, against=against, rewards=rewards, **options)
    if plot:
        save_figure(result.plot(), plot, force)
    if json:
        print(to_json(diagnosis_view.as_json(result) | {"plot": plot}))
    else:
        diagnosis_text.show_diagnosis(result, details, [plot] if plot else [])
