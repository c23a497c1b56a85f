import json
import time

import pytest

import graphmodel
from graphmodel.text.credentials import lines_with_credentials, marks_of, mask
from tests import editing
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
        *("DB_PASSWORD={}", "x-passphrase: {}", '"admin_passwd": "{}"'),
        *("Cookie: session={}", "Set-Cookie: a=b; sid={}; Path=/", "curl -b 'auth={}' x"),
        *("the session cookie is `{}`", "PHPSESSID={}", "connect.sid=s%3A{}.x", "Cache key: {}"),
        '{{"Cookie": "theme=dark; _app={}"}}',
        "API_KEY={0}, as in `<API_KEY from .env>` ({0}) and http://h/v1/{0}/x",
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
        *("Cache key: user_profile_v2_2026.", "CACHE_KEY=user_profile_v2", "key: 'terminal:1234'"),
        *("CREDENTIALS=firebase-service-account.json", "密钥：`src/Ed25519KeyStore.ets`"),
        *("Cookie: theme=dark; Path=/api/v2/orders", "Cookie: session=$SESSION_2", "session=abc"),
        *('{"DB_PASSWORD": "x", "ENABLED_FLAG": "1"}', 'password = os.environ["X"]'),
        "--session=0b7a1c2e-4d5f-4a6b-8c7d-9e0f1a2b3c4d",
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
    assert '"Commit","4f2a9c1"' in cli("view", "-o", "-", *embedded.flags).out
    assert f'"Commit","{HEX[:7]}"' in cli("view", "-o", "-", "--no-mask", *embedded.flags).out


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


CHOSEN = ["Wint3r" + "Harbor!9", "Qm7Ax4" + "Lp9Ws2Kd", "Tiger" + "2041", "qTzRAwKp" + "XbNvHdYcLm"]
LABELS = (
    "Password, Parola d'ordine, Contraseña, Senha, Mot de passe , Kennwort, Пароль, 密碼, "
    "パスワード, 비밀번호"
)


@pytest.mark.parametrize("password", CHOSEN)
@pytest.mark.parametrize(
    "text",
    [
        *(f"- {label}: {{}}" for label in LABELS.split(", ")),
        *("**Password:** {}", "**Password**: `{}`.", "Datenbankpasswort: {}", "PGPASSWORD={} psql"),
        *("The password is {}.", "The password for the staging box is {}.", "Пароль от базы — {}"),
        *(
            "パスワードは{}です",
            "数据库密码是{}。",
            "비밀번호는 {}입니다",
            "Das Passwort lautet {}",
        ),
        *("Changed the admin password to `{}` today.", "`{}` is the root password.", "pw: {}"),
        *(
            "Password:\n{}",
            "Password:\n\n```\n{}\n```",
            "## DB password\n\n{}\n",
            "password: |\n  {}",
        ),
        *("Passwords:\n- mail: none\n- wiki: {}\n", "- name: DB_PASSWORD\n  value: {}"),
        *("| User | Password |\n|---|---|\n| a | x |\n| b | `{}` |", "| Password | {} |"),
        *("Host | Пароль\n--|--\na | {}", "| App | Login |\n|:-|:-|\n| a | root / {} |\n"),
        *(
            "<password>{}</password>",
            '<add key="DbPassword" value="{}"/>',
            "<Password>\n {}\n</Password>",
        ),
        *("<key>password</key><string>{}</string>", '{{"name": "PASSWORD", "value": "{}"}}'),
        *(
            '<property name="password">{}</property>',
            "Server=a;Pwd={};Port=1",
            'value="{}" name="password"',
        ),
        *("sshpass -p '{}' ssh a", "docker login -u a \\\n -p {}", "redis-cli -h a -a {} ping"),
        *("mysql -h a -p{} b", "sqlcmd -S a -P {}", "helm x --password={}", "curl -su a:{} b"),
        *("Credentials: ops@example.invalid / {}", "Test account: `qa` / `{}`", "Login: root:{}"),
        *("Log in with admin/{}.", "ops@example.invalid / {}", "user/password: root/{}"),
        *("## Test accounts\n\n- Shop: root / {}\n", "账号：root / {}", "Zugangsdaten: root / {}"),
        *("Password for staging:\n{}", "| User | Pass |\n|-|-|\n| a | {} |", "SSH: pi / {}"),
        *("NEO4J_AUTH=neo4j/{}", 'auth=("neo4j", "{}")', "Log in as ops with {}", "pw `{}`"),
        *("echo {} | docker login -u a --password-stdin", "Login: ops | {}", "http -u ops:{} b"),
        *("user: root, pass: {}", "CREATE USER a IDENTIFIED BY '{}';", "Grafana (admin / {})"),
    ],
)
def test_a_password_is_masked_wherever_its_label_stands(text, password):
    masked = mask(text.format(password))
    assert password[:5] not in masked and password[-4:] not in masked
    assert masked.count("[masked]") == 1 and mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        *(f"Authorization: {scheme} {{}}" for scheme in ("Token", "Basic", "ApiKey", "SSWS")),
        *("X-Auth-Token: {}", "-H 'X-Api-Key: {}'", "Ocp-Apim-Subscription-Key: {}", "Токен: {}"),
        *("Clé API : {}", "APIキー：{}", "토큰: {}", "API_KEY_STRIPE={}", "clientSecret: '{}'"),
        *("The token for the mirror is {}.", "| App | API key |\n|-|-|\n| a | {} |", "Token:\n{}"),
    ],
)
@pytest.mark.parametrize("value", [SECRET, CHOSEN[1], CHOSEN[3]])
def test_a_random_value_is_masked_after_any_label(text, value):
    assert mask(text.format(value)) == text.format("[masked]")


@pytest.mark.parametrize(
    "text",
    [
        *(
            "docker run -p 8081:80 web",
            "ssh -p 2222 pi@shed",
            "mysql -u root -p shop2",
            "mkdir -p a1",
        ),
        *(
            f"token: 0x{HEX}",
            f"Public key: `{HEX}`",
            f'"key": "0x{HEX}{HEX[:24]}"',
            f"token_id={HEX}",
        ),
        *(
            f"The token fix is in {HEX}.",
            "function f(address token, uint256 amount)",
            "max_tokens=4096",
        ),
        *("Passwords are hashed with Argon2id.", "The password reset uses OAuth2 / PKCE."),
        *(
            "| Field | Password policy |\n|-|-|\n| a | min12chars |",
            "Login: src/auth/Login2Form.tsx",
        ),
        *("| Token | Value |\n|-|-|\n| --space-2 | 8px |", "Use `<password>` or `<token>` there."),
        *(
            "password: ${DB_PASSWORD}",
            "password: string",
            "api_key = settings.api_key",
            "PWD=/srv/app2",
        ),
        *(
            "Account: read / write",
            "User: deploy2026",
            "git@github.com:acme/Shop2Go.git",
            'ROOT / "vendor" / "reshade673"',
            "ops@example.invalid / +237 1",
        ),
        *("Session: ses_" + SECRET, "API_KEY=your-api-key-here", "login: 2026/03/01 10:00:00"),
    ],
)
def test_what_only_looks_like_it_stays(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "unit",
    [
        *("password ", "token=", "key:\n", "login a / ", "a1", "|password", "mysql ", "://a:"),
        *("|password|\n|-|\n", "cookie: a=", "-----BEGIN ", "password: Ab1!x9 ", " "),
    ],
)
def test_time_grows_as_the_text_does(unit):
    def seconds(count):
        start = time.process_time()
        mask(f"token: {SECRET}\n{unit * count}")
        return time.process_time() - start

    assert seconds(8000) < 30 * seconds(1000) + 0.05


@pytest.mark.parametrize("label", ["API key: ", "STRIPE_KEY=", "token: ", "password: ", "--key "])
def test_words_are_a_secret_after_a_label_that_says_so(label):
    assert mask(f"{label}blue_horse_2026") == f"{label}[masked]"


@pytest.mark.parametrize("password", ["#Wint3r!9", "$ummer!2041", "Пар0ль2041", "a&b;C7(x!"])
def test_a_password_may_hold_signs_and_any_letters(password):
    assert mask(f"Password: {password} for now") == "Password: [masked] for now"


def test_a_password_that_is_a_plain_word_does_not_hide_the_word():
    assert mask("DB_PASSWORD=postgres for postgres") == "DB_PASSWORD=[masked] for postgres"


def test_a_value_found_in_one_note_is_masked_in_all_until_that_note_goes(graph, folder, cli):
    def outputs():
        scope = {"mask": True, "target": graph.target}
        cypher = "MATCH (n:Failure) RETURN n.text"
        answers = [graphmodel.query(it, **scope) for it in ("failures", cypher)]
        answers += [graphmodel.search(it, **scope) for it in ("grant", "lunch", SECRET)]
        pages = [cli(verb, "-o", "-", *graph.flags).out for verb in ("brief", "view")]
        return [*pages, *(json.dumps(answer.to_json()) for answer in answers)]

    def sections():
        return {row["text"] for row in graph.by_hand("MATCH (n:Section) RETURN n.text AS text")}

    first = write_handoff(folder, 1, failures=[f"The grant <from .env> ({SECRET}) ran out."])
    first.write_text(f"{first.read_text()}\n## Lunch\n\nWe had {SECRET} for lunch.\n")
    graph.sync([folder], model="memory")
    alone, stored = outputs(), sections()
    assert all(SECRET in output for output in alone[1:])

    # Outside any record, so that the graph holds the value nowhere beside its label.
    second = write_handoff(folder, 2, decisions=["Rotate monthly."])
    second.write_text(f"{second.read_text()}\n## Shell\n\nAPI_KEY={SECRET} PASSWORD=hunter2x\n")
    graph.sync([folder])
    assert [output for output in outputs() if SECRET.lower() in output.lower()] == []
    if graph.engine == "embedded":
        assert stored <= sections()
    else:
        assert SECRET not in graph.everything()
        assert {text.replace(SECRET, "[masked]") for text in stored} <= sections()
    abouts = str([entry.file.about for entry in editing.entries(graph)])
    assert marks_of(f"token={SECRET}").pop() in abouts

    second.unlink()
    graph.sync([folder])
    if graph.engine == "neo4j":  # which has lost the value, until its note is written again
        assert SECRET not in graph.everything()
        graphmodel.import_handoffs(first, form="markdown", target=graph.target)
    assert outputs() == alone


def test_ai_requests_mask_more_and_keep_the_ids_of_the_first_release(folder, tmp_path):
    write_handoff(folder, 1, decisions=[f"Cache key: user_profile_v2_2026, with ({SECRET})."])
    write_handoff(folder, 2, decisions=[f"Cache with token={SECRET} and Cookie: session={TOKEN}"])
    graphmodel.ai_requests(folder, out=tmp_path / "out")
    request = (tmp_path / "out").read_text()
    assert SECRET not in request and TOKEN not in request
    assert json.loads(request)["request_id"] == "26d7ba2b6fddd96964f221b4"
