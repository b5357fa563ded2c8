"""similis rdm"""

from similis.cli import rdm_calc, rdm_compare, rdm_evaluate, rdm_group, rdm_searchlight
from similis.cli.options import new_app

app = new_app()
app.command("calc")(rdm_calc.calc)
app.command("compare")(rdm_compare.compare)
app.command("evaluate")(rdm_evaluate.evaluate)
app.command("searchlight")(rdm_searchlight.searchlight)
app.command("group")(rdm_group.group)
