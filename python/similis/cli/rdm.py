"""similis rdm"""

from similis.cli import rdm_calc, rdm_compare, rdm_evaluate, rdm_group, rdm_searchlight
from similis.cli.options import new_app

app = new_app()
app.command("calc")(rdm_calc.calc)
app.command("compare")(rdm_compare.compare)
app.command("evaluate")(rdm_evaluate.evaluate)
app.command("searchlight")(rdm_searchlight.searchlight)
app.command("group")(rdm_group.group)


@app.callback()
def _about() -> None:
    """Estimate, compare and test dissimilarity matrices (RDMs).

    An RDM holds a number for each pair of conditions, such as two images. The number says how
    different the responses to the two are. A study usually estimates RDMs with `calc`, and then
    tests models on them with `evaluate`. To find where in the brain a model fits, run `searchlight`
    for each subject and then `group`.

    `similis rdm COMMAND --help` explains a command.

    Examples:
        # Estimate an RDM and save it, then compare it with two model RDMs
        similis rdm calc responses.npz --descriptor stimulus --out brain.h5
        similis rdm compare models.h5 brain.h5
    """
