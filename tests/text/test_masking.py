import pytest

from graphmodel.text.credentials import lines_with_credentials, mask
from tests.support import write_handoff

SECRET = "Zq8vK2mW9x" + "T4bN7cR1pL"  # in parts, so that no scanner takes this file for a leak
HEX = "9f86d081884c7d659a2f" * 2
BEGIN = "-----BEGIN RSA PRIVATE" + " KEY-----"


@pytest.mark.parametrize(
    "text",
    [
        *("The API key is `{}`", "token {}", "API key (prod): {}", "| API key | {} |"),
        *("--token {}", "--db-password {}", "curl -u admin:{} x", "mysql -uroot -p{}"),
        *("密码：{}", "API Key：{}", "DB_PASS={}", "SECRET_KEY_BASE={}", "?sig={}"),
        *("api_key => '{}'", 'token := "{}"', "Authorization: bearer {}", 'key=\\"{}\\"'),
        *("password: `a;b&{}`", 'password = "horse {} staple"', "password: Pa$$({}"),
        *("postgres://u:p@{}@db/x", "postgres://u:ab/{}@db/x", "https://{}abcd@host/1"),
        *("SECRET_ACCESS_KEY=/{}abcdefghi+klmnopqrs", "token=" + "x1" * 300 + "{}"),
        *("_sk-{}_", "ghp\\_{}", "GOCSPX-{}", "/bot1234567890:AA{}abcdefghij/send"),
        "https://discord.com/api/webhooks/1234/{}",
        *(BEGIN + "\\nabc\\n{}", BEGIN + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES,AB\n\n{}"),
        # What follows the label is no secret, but holds one.
        *("key: https://u:{}@host/", "secret: (ghp_{})", "key: [sk-{}](x)", "token=$X/sk-{}"),
        "token: https://host/?token={}",
    ],
)
def test_a_secret_is_masked_however_it_is_introduced(text):
    line = f"é {text.format(SECRET)}"
    masked = mask(line)
    assert SECRET[:8] not in masked and SECRET[-8:] not in masked
    assert mask(masked) == masked
    assert lines_with_credentials(f"one\n{line}") == [2]


@pytest.mark.parametrize(
    "text",
    [
        *("The password is base64-encoded", "the key is `orders_by_day_v2`", "Key decisions 2026"),
        *("token refresh2 fails", "| key | src/auth/v2/keys.py |", "--password $DB_PASSWORD"),
        *("Set `PASSWORD=` in `.env`", "key: /etc/ssl/private/site2026.pem", "keyboard: us104intl"),
        *("http://localhost:3000/@vite/client", "docker run -u 1000:1000 app", "1st pass: 12of14"),
    ],
)
def test_prose_paths_and_placeholders_stay(text):
    assert mask(text) == text


def test_no_part_of_a_secret_is_shown_as_a_commit(embedded, folder, cli):
    write_handoff(folder, 1, decisions=[f"Since 4f2a9c1 the token is `{HEX}`."])
    embedded.sync([folder], model="memory")
    for verb in ("view", "brief"):
        out = cli(verb, "-o", "-", *embedded.flags).out
        assert HEX[:7] not in out and "4f2a9c1" in out
    assert '"name":"4f2a9c1"' in cli("view", "-o", "-", *embedded.flags).out
    assert f'"name":"{HEX[:7]}"' in cli("view", "-o", "-", "--no-mask", *embedded.flags).out


TOKEN = (
    "a1B2" * 8
)  # joined to its prefix at run time, so that no scanner takes this file for a leak


@pytest.mark.parametrize(
    "text",
    [
        "sk-{}",
        "ghp_{}",
        "AIza{}",
        "API_KEY={}",
        '"token": "{}"',
        "Bearer {}",
        "postgres://u:{}@h/db",
    ],
)
def test_a_credential_is_masked_and_its_line_found(text):
    line = f"é {text.format(TOKEN)} stays"
    assert TOKEN not in mask(line)
    assert mask(line).startswith("é ")
    assert mask(line).endswith(" stays")
    assert lines_with_credentials(f"one\ntwo\n{line}\n") == [3]


@pytest.mark.parametrize(
    "text",
    [
        "Set `KIMI_API_KEY` in the shell",
        "API_KEY=$SECRET_FROM_VAULT_2",
        "password: required",
        "Key: something-important",
        "token = get_token2(user)",
        "risk-assessment-of-the-new-design",
        "commit 4e9c561cdebe87d93335c74979c669629e36e69f",
    ],
)
def test_prose_about_credentials_is_left_alone(text):
    assert mask(text) == text
