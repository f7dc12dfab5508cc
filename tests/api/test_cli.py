"""The command line."""

import io
import json
import re
import subprocess
import tarfile

import designs
from harness import QORD, QordTest, encode, run_qord


class CommandLine(QordTest):
    def estimate(self, document, *flags):
        return run_qord("estimate", "-", *flags, stdin=encode(document))

    def assert_error(self, result, mentions):
        self.assertEqual((result.returncode, result.stdout), (2, b""), result)
        self.assertIn(mentions, result.stderr.decode())

    def test_help_names_every_command(self):
        overview = run_qord("--help")
        commands = re.findall(r"^  (\w+) ", overview.stdout.decode(), re.M)
        self.assertEqual(overview.returncode, 0)
        self.assertLessEqual({"serve", "estimate", "evaluate", "targets"}, set(commands))
        for command in commands:
            result = run_qord(command, "--help")
            self.assertEqual(result.returncode, 0)
            self.assertIn(f"Usage: qord {command}", result.stdout.decode())

    def test_mistakes_in_the_arguments(self):
        for arguments, mentions in (
                ([], "Usage"), (["estimat"], "estimat"), (["estimate"], "FILE"),
                (["estimate", "a", "b"], '"b"'), (["estimate", "a", "--colour"], "--colour"),
                (["estimate", "a", "--target"], "--target needs a value"),
                (["estimate", "a", "--emit="], "--emit"),
                (["estimate", "absent.json"], "absent.json: No such file"),
                (["estimate", "."], "Is a directory"), (["targets", "extra"], "extra"),
                (["serve", "--workers", "0"], "--workers"), (["serve", "--workers", "2x"], "2x"),
                (["serve", "--listen", "8080"], "HOST:PORT"),
                (["serve", "--listen", "127.0.0.1:65536"], "HOST:PORT"),
                (["serve", "--listen", "127.0.0.1:0", "--db", "absent/q.db"], "absent/q.db"),
                (["serve", "--listen", "127.0.0.1:0", "--db", ":memory:"], "name a file")):
            with self.subTest(arguments):
                self.assert_error(run_qord(*arguments, cwd=self.folder), mentions)

    def test_a_port_in_use(self):
        address = "%s:%d" % self.start().address
        self.assert_error(run_qord("serve", "--listen", address, cwd=self.folder), "in use")

    def test_the_database_is_in_the_current_folder_by_default(self):
        with subprocess.Popen([QORD, "serve", "--listen", "127.0.0.1:0"], cwd=self.folder,
                              stdout=subprocess.PIPE) as daemon:
            daemon.stdout.readline()
            daemon.terminate()
        self.assertEqual(daemon.returncode, 0)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["qord.db"])

    def test_the_table_for_people(self):
        result = self.estimate(designs.layer(), "--target", "ZU3EG")
        table = result.stdout.decode()
        self.assertEqual(result.returncode, 0)
        self.assertRegex(table, r"^net on zynq-ultrascale-plus:ZU3EG .* at 250 MHz: fits\n")
        self.assertRegex(table, r"\nDSP +352 +360 +97\.8% +yes\n")
        self.assertRegex(table, r"\nInterval +6 cycles")
        self.assertRegex(table, r"\nw +constant +Q8\.8 +32x64 ")

    def test_a_design_that_does_not_fit_exits_with_1(self):
        result = self.estimate(designs.request(target={"sku": "ZU3EG", "budget": {"ff": 1}}))
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"DOES NOT FIT, limited by ff", result.stdout)

    def test_an_error_names_the_file_and_the_place(self):
        path = self.folder / "my design.json"
        path.write_bytes(b'{\n  "graph": ?\n}')
        self.assert_error(run_qord("estimate", path), f"{path}:2:12: ")
        path.write_bytes(encode(designs.request(target="ZU3EGG")))
        self.assert_error(run_qord("estimate", path), f"{path}: /target: ")

    def test_json_is_what_the_daemon_gives(self):
        daemon = self.start()
        self.assertEqual(
            run_qord("estimate", "--json", designs.JET_TAGGER, "--minimize=dsp",
                     "--max-interval-cycles", 100).stdout,
            daemon.estimate(designs.JET_TAGGER.read_bytes(),
                            "?minimize=dsp&max_interval_cycles=100").body)
        self.assertEqual(run_qord("targets", "--json").stdout, daemon.get("/targets").body)
        frames = encode({"graph": designs.perceptron(), "inputs": {"x": [[1, 0.5]]}})
        self.assertEqual(run_qord("evaluate", "-", stdin=frames).stdout,
                         daemon.post("/evaluate", frames).body)

    def test_emit_writes_the_bundles_files(self):
        folder = self.folder / "not" / "there yet"
        request = designs.request(designs.layer(4, 4))
        report = json.loads(self.estimate(request, "--json", "--emit", folder).stdout)
        daemon = self.start()
        daemon.estimate(request)
        bundle = daemon.get(f"/reports/{report['id']}/bundle.tar").body
        with tarfile.open(fileobj=io.BytesIO(bundle)) as archive:
            self.assertEqual({f"net/{path.name}": path.read_bytes() for path in folder.iterdir()},
                             {file.name: archive.extractfile(file).read() for file in archive})
        self.assert_error(self.estimate(request, "--emit", folder / "net.sv"), "cannot write")

    def test_targets_for_people(self):
        self.assertRegex(run_qord("targets").stdout.decode(),
                         r"\nZU3EG +ultrascale\+ +70560 +141120 +360 +216 +0 +\S")

    def test_users_text_cannot_drive_the_terminal(self):
        table = self.estimate(designs.request(designs.layer(2, 2, "é\u009b2J\u202e"))).stdout
        self.assertTrue(table.decode().startswith(r"é\u009b2J\u202e on "), table)
        self.assert_error(run_qord("estimate", "\x1b[2J\n\udcff", cwd=self.folder),
                          r"\u001b[2J\u000a\xff: No such file")

    def test_output_that_cannot_be_written_is_an_error(self):
        with open(designs.JET_TAGGER, "rb") as read_only:
            self.assertEqual(run_qord("targets", stdout=read_only).returncode, 2)
