"""A throw-away certificate authority."""

import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from ktconform.dialects.launch import LOOPBACK

_Key = rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey
_CA_NAME = "kueue-ca"


def _pem(key: _Key) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    )


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def signing_key() -> bytes:
    return _pem(ec.generate_private_key(ec.SECP256R1()))


class Authority:
    """A CA that Kueue takes for its own, and so rotates nothing: RSA in PKCS#1, its name, over 90 days to run."""

    def __init__(self) -> None:
        self._key = rsa.generate_private_key(65537, 2048)
        usage = x509.KeyUsage(True, False, True, False, False, True, False, False, False)
        self.key = _pem(self._key)
        self.certificate = self._sign(
            self._builder(_CA_NAME, self._key, [x509.DNSName(_CA_NAME)])
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .add_extension(usage, critical=True)
        )

    def serving_pair(self, *dns_names: str) -> tuple[bytes, bytes]:
        """A certificate and its key, for loopback and these names."""
        key = ec.generate_private_key(ec.SECP256R1())
        names = [x509.IPAddress(ipaddress.ip_address(LOOPBACK)), *map(x509.DNSName, dns_names)]
        builder = self._builder("ktconform", key, names)
        usage = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
        return self._sign(builder.add_extension(usage, critical=False)), _pem(key)

    def _builder(self, subject: str, key: _Key, names: list[x509.GeneralName]) -> x509.CertificateBuilder:
        now = datetime.datetime.now(datetime.UTC)
        return (
            x509.CertificateBuilder()
            .subject_name(_name(subject))
            .issuer_name(_name(_CA_NAME))
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - datetime.timedelta(hours=1))
            .not_valid_after(now + datetime.timedelta(days=365))
            .add_extension(x509.SubjectAlternativeName(names), critical=False)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), critical=False)
        )

    def _sign(self, builder: x509.CertificateBuilder) -> bytes:
        return builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
