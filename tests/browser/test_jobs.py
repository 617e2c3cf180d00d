from driver import Dashboard, serving
from hosting.programs import alive, job_process
from hosting.users import csv_bytes, until


def test_a_long_fit_can_be_reloaded_cancelled_resumed_and_kept(chromium, tmp_path):
    (tmp_path / "large.csv").write_bytes(csv_bytes(rows=100_000, columns=3))
    with serving(tmp_path / "data", warm=False) as (address, server):
        dashboard = Dashboard(chromium, address)
        page = dashboard.page
        dashboard.upload(tmp_path / "large.csv")
        dashboard.click("#step-reduce", "t-SNE", settle=False)
        process = until(lambda: page.wait_for_timeout(20) or job_process(server))
        process.suspend()  # so that it cannot finish first, however fast the machine

        page.reload()
        page.wait_for_selector("#cancel")
        assert alive(process) and "Running t-SNE" in dashboard.text("#progress")

        dashboard.click("#cancel", settle=False)
        page.wait_for_selector("#resume")
        until(lambda: not alive(process))

        page.reload()
        page.wait_for_selector("#resume")
        assert page.locator("#map-card[data-dimmed]").count() == 1 and not job_process(server)

        dashboard.click("#resume", settle=False)
        page.wait_for_selector("#keep-draft")
        dashboard.click("#cancel", settle=False)
        page.wait_for_selector("#resume")
        assert page.locator("#map-card[data-dimmed]").count() == 1, "an unfinished layout is no result"
        until(lambda: not job_process(server))

        dashboard.click("#resume", settle=False)
        dashboard.click("#keep-draft", settle=False)
        page.wait_for_function("'stop_at' in dimlens.state().recipe.reduce")
        page.locator("#headline .caption", has_text="t-SNE").wait_for()
        dashboard.context.close()
        assert dashboard.faults == []
