"""python -m benchmarks.prefect_picture. Renews the picture of a build in docs/operations.md, from Prefect's own UI."""

import httpx
from playwright.sync_api import expect

from benchmarks.measuring import BIN, CHECKOUT, fresh, invented, measure, workspace
from tests import programs


def main():
    data, port = invented(4000, 0), programs.free_port()
    folder = workspace("prefect-picture", data / "tickets.jsonl", "--training", data / "training.jsonl")
    url = f"http://127.0.0.1:{port}"
    with programs.running([BIN / "goldcase", "serve", "--port", port], port, cwd=folder), programs.browser() as browser:
        login = (folder / ".goldcase" / "prefect-login").read_text().strip()
        server = {"PREFECT_API_URL": f"{url}/api", "PREFECT_API_AUTH_STRING": login}
        measure("goldcase", "build", cwd=folder, env=server)
        runs = httpx.post(f"{url}/api/flow_runs/filter", json={}, auth=tuple(login.split(":"))).json()
        run = next(run for run in runs if not run["auto_scheduled"])
        page, pictures = browser.new_page(), fresh("screenshots/prefect")
        page.goto(url)
        page.locator("input[type=password]").fill(login)
        page.keyboard.press("Enter")
        expect(page.locator("input[type=password]")).to_have_count(0)
        page.goto(f"{page.url.rpartition('/')[0]}/runs/flow-run/{run['id']}")
        page.get_by_role("tab", name="Task Runs").click()
        expect(page.get_by_text("release: golden/v1.0").first).to_be_attached(timeout=30_000)
        page.set_viewport_size({"width": 1366, "height": 1000})
        page.wait_for_timeout(3000)  # the graph is drawn on a canvas, which says nothing when it is done
        page.screenshot(path=CHECKOUT / "docs" / "images" / "prefect.png")
        page.get_by_role("tab", name="Artifacts").click()
        page.wait_for_timeout(2000)
        page.screenshot(path=pictures / "artifacts.png", full_page=True)


if __name__ == "__main__":
    main()
