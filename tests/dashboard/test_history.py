"""Projects, their histories, and a check's page."""

import samples
from browser import PageTest, marked

from harness import encode
from mock_forge import GitHub

PROJECT, DESIGN, BRANCH, COMMIT = map(marked, ("a/b?c#d", "design", "branch", "commit"))


class History(PageTest):
    def check(self, lanes, branch, commit, target="ZU3EG"):
        reply = self.daemon.post("/checks", {
            "project": PROJECT, "design": DESIGN, "branch": branch, "commit": commit,
            "request": samples.layer(lanes, target), "rules": {"max_growth_percent": {"dsp": 100}}})
        self.assertEqual(reply.status, 200, reply)

    def test_from_the_projects_to_a_failed_check(self):
        self.visit("projects", "No project has a check yet", ".empty")
        self.check(1, "main", "a")
        self.check(4, "main", "a", "PYNQ-Z2")
        self.check(2, "main", "b")
        self.check(16, BRANCH, COMMIT)
        self.check(4, "main", "c")
        self.check(2, "main", "a")
        self.click("Projects")
        self.click(PROJECT)
        self.see(PROJECT)
        self.assertEqual(self.column("Checks", "Commit"), ["a", "c", COMMIT, "b", "a", "a"])
        self.assertEqual(self.texts("h2")[:2], ["Over the commits, on ZU3EG",
                                                "Over the commits, on xc7z020"])
        series = self.plotted("DSP by commit")
        self.assertEqual((series["main"], series["Failed"]), ([[0, 2], [1, 2], [3, 4]], [[2, 16]]))
        self.assert_fits_a_phone()

        self.click_plot("DSP by commit", 2, 16)
        self.see(f"{DESIGN} at {COMMIT}")
        self.assertIn("DSP grew from 2 to 16", self.texts(".results li")[0])
        self.assertIn({"Figure": "DSP", "Baseline": "2", "This commit": "16", "Change": "+14",
                       "Relative": "+700.0%"}, self.rows("Totals"))
        self.assert_fits_a_phone()

        self.click(PROJECT)
        self.choose("branch", BRANCH)
        self.wait(lambda: self.column("Checks", "Branch") == [BRANCH], "the one branch")


class CommitStatus(PageTest):
    def flags(self):
        self.forge = GitHub(self)
        return self.forge.flags(self.folder)

    def test_its_link_shows_the_failure_and_the_other_designs(self):
        commit = self.forge.commit("a", {"net.json": samples.layer(8), "qord.json": {"designs": [
            {"name": "fine", "file": "net.json"},
            {"name": DESIGN, "file": "net.json", "rules": {"max_interval_cycles": 255}}]}})
        event = encode(self.forge.push(commit))
        self.daemon.send("POST", "/webhooks/github", event, self.forge.headers(event)).reply()
        url = self.forge.next_status()["target_url"]
        self.driver.get(url.replace("https://qord.example/", self.home))
        self.see(f"{DESIGN} at {commit[:8]}")
        self.assertEqual(self.texts(".heading .badge"), ["fail"])
        self.click("fine on ZU3EG")
        self.see(f"fine at {commit[:8]}")
        self.assertEqual(self.texts(".heading .badge"), ["pass"])
