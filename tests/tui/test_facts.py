from rulewright.tui.app import Workbench
from rulewright.tui.workspace import Workspace
from tests.support.workbench import click_on, piloted, running, seeing, until, workspace_of

LINKS = """
relation link(a: symbol, b: symbol) relation path(a: symbol, b: symbol) fact link(x, "[y]")
rule near if link(?a, ?b) then path(?a, ?b) rule far if link(?a, ?b) and path(?b, ?c) then path(?a, ?c)
"""


def sizes(app):
    return {relation.name: size for relation, size in app.screen.view.sizes.items()}


@piloted
async def test_facts_are_added_queried_explained_and_removed():
    workspace = workspace_of(LINKS)
    app = Workbench(workspace)
    async with running(app) as pilot:
        await seeing(pilot, '"[y]"')
        await pilot.press("a")
        await seeing(pilot, "Add a fact")
        await pilot.press("w", "enter")
        await seeing(pilot, "the query:1")
        await pilot.press(",", "x", "enter")
        await seeing(pilot, "link(w, x) was added")
        assert sizes(app) == {"link": 2, "path": 3}

        await click_on(pilot, "path 3")
        await seeing(pilot, "3 facts")
        await pilot.press("enter")
        await seeing(pilot, "by rule far")
        await pilot.press("delete")
        await seeing(pilot, "is concluded by rules")
        app.screen.query_one("#query").value = "path(x, w)"
        await pilot.press("slash", "enter")
        await seeing(pilot, "there is no path(x, w)")

        workspace.edit(LINKS + "fact link(p, q)")
        await pilot.press("f1", "escape")
        await until(pilot, lambda: sizes(app) == {"link": 3, "path": 4})
        await click_on(pilot, "link 3")
        await seeing(pilot, "3 facts")
        await pilot.press("delete")
        await until(pilot, lambda: sizes(app) == {"link": 2, "path": 3})


@piloted
async def test_the_agenda_is_stepped_run_and_undone():
    workspace = Workspace("orders")
    app = Workbench(workspace, consultation=workspace.knowledge.consult({"van_space": 60}))
    async with running(app) as pilot:
        await pilot.press("ctrl+f")
        await seeing(pilot, "van_space: 60", "Agenda")
        await pilot.press("s")
        await seeing(pilot, "rule cancel fired", "- cancellation(4)")
        await pilot.press("r")
        await seeing(pilot, "Nothing can fire.")
        assert dict(app.screen.view.values)["day"] == app.consultation.result["day"].value
        await pilot.press("ctrl+z")
        await until(pilot, lambda: app.screen.view.agenda[:1] and app.screen.view.agenda[0].rule == "receive")
        await pilot.press("escape")
        await seeing(pilot, "No more questions")
