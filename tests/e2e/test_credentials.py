"""Tokens from sign-in services, certificates that are unfit, and changing both while the server runs."""

import base64
import hmac
import signal
import time

from certificates import certify, mint, openssl, redate
from programs import Server, run
from test_security import WithFiles

LATER = int(time.time()) + 3600


class Tokens(WithFiles):
    def assert_verdicts(self, server, *cases, scheme="udp"):
        for token, reason in cases:
            (self.folder / "token").write_text(token + "\r\n")
            failure = self.join(server, "--token-file", self.folder / "token", "--insecure", url=server.url(scheme))
            self.assertTrue(reason in failure if reason else not failure, (reason, failure))

    def test_the_audience_counts_once_it_is_set_and_an_expiry_in_any_unit_always(self):
        def token(**claims):
            return mint({"sub": "bo", "exp": LATER, **claims})

        with Server("--join-secret-file", self.secret) as server:
            past = int(time.time()) - 60
            self.assert_verdicts(
                server,
                *[(token(aud="password-reset"), "")] * 2,
                *[(token(exp=past * unit), "expired") for unit in (1000, 1_000_000)],
                (token(exp=LATER * 1000, nbf=past * 1000), ""),
                (token(exp=253_402_300_799), ""),
            )
            server.stop()
            self.assertEqual(server.log().count("set --token-audience"), 1)
        flags = ["--join-secret-file", self.secret, "--token-audience", "game"]
        with Server(*flags) as server:
            self.assert_verdicts(
                server,
                (run("tickflock-server", "token", *flags, "--player", "ada").stdout.strip(), ""),
                (token(aud=["shop", "game"]), ""),
                (token(aud="password-reset"), "not for this server"),
                (token(), "not for this server"),
            )

    def test_long_tokens_that_public_keys_verify_join_by_every_transport(self):
        (rsa_pem, rsa), (_, curve) = certify(self.folder, "rsa"), certify(self.folder, "curve", kind="P-256")
        _, stranger = certify(self.folder, "stranger", kind="P-256")
        keys = self.folder / "keys.pem"
        keys.write_text(f"# Ours\n{rsa_pem.read_text()}\n{openssl('pkey', '-pubout', '-in', curve)}", newline="\r\n")

        def token(algorithm, key, padding=0):
            claims = {"sub": "bo", "exp": LATER, "aud": "game", "more": "x" * padding}
            return mint(claims, algorithm, key.read_text(), typ="at+jwt", kid="1")

        longest = token("RS256", rsa, 2700)
        self.assertIn(len(longest), range(4050, 4097))
        # The old trick: an HMAC whose secret is the public key.
        signed = mint({"sub": "eve", "exp": LATER, "aud": "game"}).rpartition(".")[0]
        digest = hmac.digest(openssl("pkey", "-pubout", "-in", rsa).encode(), signed.encode(), "sha256")
        confused = f"{signed}.{base64.urlsafe_b64encode(digest).decode().rstrip('=')}"
        with Server("--join-public-key-file", keys, "--token-audience", "game") as server:
            for scheme in ("udp", "ws", "wss"):
                self.assert_verdicts(server, (longest, ""), (token("ES256", curve, 800), ""), scheme=scheme)
            self.assert_verdicts(
                server,
                (token("ES256", stranger), "signature is wrong"),
                (longest[:-8], "signature is wrong"),
                (confused, "must be signed with ES256 or RS256"),
            )
            self.assertEqual(self.join(server, "--token", longest, "--insecure", "--loss", 20), "")

    def test_an_unfit_key_file_is_named(self):
        weak, private = certify(self.folder, "weak", kind="rsa-1024")
        (self.folder / "jwks").write_text('{"keys": []}')
        (self.folder / "cut").write_text(weak.read_text()[:200])
        for flags, message in (
            ([weak], "needs --token-audience"),
            ([weak, "--token-audience", "a"], "at least 2048 bits"),
            ([private, "--token-audience", "a"], "its PRIVATE KEY is no usable public key"),
            ([self.folder / "jwks", "--token-audience", "a"], "a JWKS must be made into PEM"),
            ([self.folder / "cut", "--token-audience", "a"], "it is damaged"),
        ):
            result = run("tickflock-server", "--bind", "127.0.0.1", "--join-public-key-file", *flags)
            self.assertIn(message, result.stderr)
            self.assertEqual(result.returncode, 2)


class Certificates(WithFiles):
    def test_a_key_works_or_is_refused(self):
        for kind in ("P-256", "P-384"):
            cert, key = certify(self.folder, kind, kind=kind)
            with Server("--cert", cert, "--key", key) as server:
                self.assertEqual(self.join(server), "")
                self.assertNotIn("will refuse it", server.log())
        for kind in ("P-521", "secp256k1"):
            cert, key = certify(self.folder, kind, kind=kind)
            result = run("tickflock-server", "--bind", "127.0.0.1", "--cert", cert, "--key", key)
            self.assertRegex(result.stderr, "DTLS cannot use it .*RSA, P-256 or P-384")
            self.assertEqual(result.returncode, 2)

    def test_one_that_is_out_of_date_gets_a_warning(self):
        cert, key = certify(self.folder, "server", kind="P-256")
        for days, warning in (((-9, -2), "expired on"), ((2, 9), "is not valid until")):
            redate(cert, key, *days)
            with Server("--cert", cert, "--key", key) as server:
                server.wait_for_log(rf"warning +the certificate {warning} \w+ +\d+ .* \d{{4}}")

    def test_sighup_changes_every_credential_or_none_and_play_goes_on(self):
        cert, key = certify(self.folder, "server", kind="P-256")
        admin = self.folder / "admin"
        admin.write_text("old")
        flags = ["--cert", cert, "--key", key, "--join-secret-file", self.secret, "--admin-token-file", admin]
        old_token, new_token = (mint({"sub": "bo", "exp": LATER}, **secret) for secret in ({}, {"secret": "n" * 32}))

        def admin_status(token):
            return server.admin("/api/rooms", headers={"Authorization": f"Bearer {token}"})[0]

        with Server(*flags, "--admin-token-always") as server:
            old = ["--token", old_token, "--fingerprint", server.fingerprint]
            bots = self.enterContext(server.bots("--bots", 2, "--seconds", 600, *old))
            bots.wait_for_log("playing")
            self.secret.write_text("n" * 32)
            admin.write_text("new")
            key.write_text("half written")
            server.process.send_signal(signal.SIGHUP)
            server.wait_for_log("nothing was reloaded.*there is no PEM key")
            self.assertEqual((self.join(server, *old), admin_status("old")), ("", 200))

            certify(self.folder, "server", kind="P-256")
            server.process.send_signal(signal.SIGHUP)
            new = ["--fingerprint", server.wait_for_log(r"reloaded the .* fingerprint (\w+)")[1]]
            self.assertNotEqual(new[1], server.fingerprint)
            for scheme in ("udp", "wss"):
                self.assertEqual(self.join(server, "--token", new_token, *new, url=server.url(scheme)), "")
            self.assertIn("signature is wrong", self.join(server, "--token", old_token, *new))
            self.assertEqual((admin_status("old"), admin_status("new")), (401, 200))
            self.assertEqual((bots.stop(signal.SIGINT), bots.report()["reconnects"]), (0, 0))
