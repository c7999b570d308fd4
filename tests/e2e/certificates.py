"""Keys, certificates and tokens, made as other people's tools make them."""

import json
import subprocess

SECRET = "correct-horse-battery-staple-0123456789"
KEYS = {"rsa": ["rsa:2048"], "rsa-1024": ["rsa:1024"]}
KEYS |= {name: ["ec", "-pkeyopt", f"ec_paramgen_curve:{name}"] for name in ("P-256", "P-384", "P-521", "secp256k1")}


def debians_python(script, *arguments):
    """The Python that Debian's packages are installed for."""
    return subprocess.check_output(["/usr/bin/python3", "-c", script, *map(str, arguments)], text=True).strip()


def mint(claims, algorithm="HS256", secret=SECRET, **header):
    """As a backend would, with PyJWT."""
    script = "import json, sys, jwt; print(jwt.encode(*json.loads(sys.argv[1])))"
    return debians_python(script, json.dumps([claims, secret or None, algorithm, header]))


def openssl(*arguments, **options):
    return subprocess.run(["openssl", *arguments], check=True, capture_output=True, text=True, **options).stdout


def certify(folder, name, *flags, kind="rsa"):
    """Returns the files of a new certificate and its key."""
    files = ["-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={name}"]
    openssl("req", "-x509", "-newkey", *KEYS[kind], "-nodes", *files, *flags, cwd=folder)
    return folder / f"{name}.pem", folder / f"{name}.key"


def redate(certificate, key, first_day, last_day):
    """Makes it valid between two days, counted from today."""
    script = """
import datetime, pathlib, sys
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
file, key = map(pathlib.Path, sys.argv[1:3])
old, key = x509.load_pem_x509_certificate(file.read_bytes()), serialization.load_pem_private_key(key.read_bytes(), None)
first, last = (datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(int(day)) for day in sys.argv[3:])
new = x509.CertificateBuilder(old.issuer, old.subject, key.public_key(), 1, first, last)
file.write_bytes(new.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))
"""
    debians_python(script, certificate, key, first_day, last_day)
