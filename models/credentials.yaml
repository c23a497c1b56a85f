# What counts as a credential. `graphmodel/text/recogniser.py` runs this table.
#
# Entries are regular expressions, which both RE2 and Python must read.

# Values that give themselves away. Each starts a word.
providers:
  - sk-[A-Za-z0-9_-]{20,}                                             # OpenAI, Anthropic
  - '[sr]k_(?:live|test)_[A-Za-z0-9]{12,}'                            # Stripe
  - (?:gh[pousr]|github_pat)\\?_[A-Za-z0-9_]{20,}                     # GitHub
  - gl(?:pat|dt|rt|ptt|cbt)-[A-Za-z0-9_-]{18,}                        # GitLab
  - (?:xox[abeprs]|xapp)-[A-Za-z0-9_-]{18,}                           # Slack
  - A[KS]IA[A-Z0-9]{16}                                               # AWS
  - (?:AIza|ya29\.)[A-Za-z0-9_-]{30,}|GOCSPX-[A-Za-z0-9_-]{18,}       # Google
  - SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}                        # SendGrid
  - eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}        # JSON Web Tokens
  - (?:bot)?[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}                          # Telegram
  - AGE-SECRET-KEY-1[A-Z0-9]{50,}                                     # age
  - hv[sb]\.[A-Za-z0-9_-]{24,}                                        # Vault
  - dp\.(?:pt|st|sa)\.[A-Za-z0-9._-]{30,}                             # Doppler
  - dapi[0-9a-f]{32}                                                  # Databricks
  - ATATT3[A-Za-z0-9_=-]{30,}                                         # Atlassian
  - '[a-z]{2,8}_live_[A-Za-z0-9]{20,}'                                # the many who follow Stripe
  - (?:hf|npm|gsk|whsec|shp(?:at|ss|ca)|sbp|sb_secret|do[opr]_v1|lin_api|dckr_pat|gl(?:sa|c)|ntn|r8|sntry[su]|pscale_(?:pw|tkn))\\?_[A-Za-z0-9_]{20,}
  - (?:xai|pypi|pplx|tvly|tskey|nvapi|xkeysib|PMAK)-[A-Za-z0-9_-]{18,}

# Text whose one group is a credential.
frames:
  - '(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?s:.*?)-----END [A-Z ]*-----|(?:(?:Proc-Type|DEK-Info): \S+|[A-Za-z0-9+/=\s\\])*))'
  - (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([A-Za-z0-9/_-]{20,})
  # In a URL a password may hold `@`, and also `/` unless it starts as a port does.
  - ://[^\s/:@]*:([^\s/@$<{*\[][^\s/`]{2,}|[A-Za-z][A-Za-z0-9+/=]{7,})@
  - (?:https?|git|ssh|redis|amqps?)://([A-Za-z0-9]{24,})@
  # A password after a user, for any command, and one that is piped in.
  - ' (?:-u|--user)[ =]["'']?[A-Za-z][\w.@-]*:([^\s"''`$<{*/\[][^\s"''`]{7,})'
  - ' -u ?\w+ -p["'']?([^\s"''`$<{*=\[][^\s"''`]{3,})'
  - 'echo ["'']?([^\s"''`$<{*\[][^\s"''`]{3,})["'']? ?\| ?(?:sudo -S|[\w ./=-]*--password-stdin)'
  # A pair needs no label if its second half has a capital, a digit and a `!`.
  - '[\w`] / `?([A-Z][A-Za-z]*(?:[0-9][A-Za-z0-9]*![A-Za-z0-9!]*|![A-Za-z]*[0-9][A-Za-z0-9!]*))'
  # A session's cookie. A UUID, or what follows a colon, is mostly the session of an agent.
  - (?i:session(?:id)?|sessid|\bsid)=["']?([A-Za-z%:]{0,8}[0-9][A-Za-z0-9%+/|:]{14,}(?:[.-]?[\w%+/=|:]+)*)

# Words that announce a value, by kind, in any letter case. Where two fit, the longer counts.
# One of up to four Latin letters must start a word, or a part of a name such as `apiKey`.
labels:
  password:
    en: ['_?pass(?:word|wd|[ _-]?phrase|code)', '_?pwd', '_(?:pass|pw)', requirepass, '(?:store|key)pass', '(?-i:IDENTIFIED BY)']
    it: ["parola d['’]ordine"]
    es: ['contrase[ñn]a', clave de acceso]
    pt: [senha, palavra-passe]
    fr: ['mots? de passe', mdp]
    de: ['_?(?:pass|kenn)w(?:ort|örter)']
    ru: ['парол(?:ь|я|ем|и|ей)']
    zh: ['密[码碼]', 口令]
    ja: [パスワード, パスフレーズ, 暗証番号]
    ko: ['비밀 ?번호', 패스워드, 암호, 비번]
    more: [wachtwoord, hasło, heslo, lösenord, salasana, şifre, parola, contrasenya, mật khẩu, kata sandi]
  secret:
    en:
      - secret
      - token
      - bearer
      - (?:api|access|secret|priv(?:ate)?|signing|encryption|licen[cs]e|master|admin|auth|app|account|subscription|service[ _-]?role|pre-?shared|-)[ _-]?key
      - (?-i:[A-Z0-9]_KEY)
      - psk
    it: [segreto, 'chiave (?:api|segreta|privata|di accesso)']
    es: [secreto, '(?:clave|llave) (?:(?:de (?:la )?)?api|secreta|privada)']
    pt: [segredo, 'chave (?:(?:d[ae] )?api|secreta|privada|de acesso)']
    fr: [jeton, "cl(?:é|ef?) (?:(?:d['’])?api|secrète|privée|d['’]accès)"]
    de: [geheimnis, '(?:api-?|zugangs|zugriffs|lizenz|geheimer |privater )schl(?:ü|ue)ssel']
    ru: ['токен(?:а|ом|ы)?', секрет, '(?:api[ -]|секретный |приватный )ключ', 'ключ (?:api|доступа)']
    zh: ['[密秘私][钥鑰]', 金鑰, 令牌, 權杖]
    ja: [トークン, シークレット, 秘密鍵, '(?:api ?|アクセス|シークレット)キー']
    ko: [토큰, 시크릿, '(?:api|비밀|인증|액세스) ?키']
  # These mostly name something that opens nothing.
  key:
    en: [key, authorization, basic, '[?&]sig(?:nature)?']
    it: [chiave]
    es: [llave]
    pt: [chave]
    fr: [clé, clef]
    de: ['schl(?:ü|ue)ssel']
    ru: [ключ]
    ja: [キー, 鍵]
    ko: [키]
  cookie:
    en: [cookie]
  # These announce a password, or a user with one.
  login:
    en: [credential, creds, 'log[ -]?(?:in|on)', 'sign[ -]?in', auth, pass, pw, pin]
    it: [credenziali, accesso]
    es: [credenciales, acceso, clave]
    pt: [credenciais, acesso]
    fr: [identifiant, connexion]
    de: ['zugang(?:sdaten)?', 'anmeld(?:ung|edaten)']
    ru: ['уч[её]тные данные', логин, доступ]
    zh: ['登[录錄入]', '[凭憑][据證证]']
    ja: [認証情報, ログイン]
    ko: [로그인, 자격 증명]
  # These announce a user, whom a password may follow.
  user:
    en: [account, 'user(?:name)?', admin, root, ssh, vpn, 'wi-?fi', '@[a-z0-9-]+\.[a-z]+']
    it: [utente, utenza]
    es: [usuario, cuenta]
    pt: [usuário, utilizador, conta]
    fr: [utilisateur, compte]
    de: ['benutzer(?:name)?', konto]
    ru: ['уч[её]тная запись', аккаунт, пользователь]
    zh: ['[账帐帳][号號户戶]', '用[户戶]名?']
    ja: [アカウント, 'ユーザー?名?']
    ko: [계정, 아이디, 사용자]

# A label is none after one of these words, or with one of those as the rest of its name.
not_after: [public, pub, publishable, site, host, idempotency, page, next, continuation, design]
not_before: [id, hash, sha, digest, address, addr, file, path, dir, url, uri, name, type, arn, ref, fingerprint]
# After these, a label announces only a random value.
only_random_after: [cache, storage, partition, sort, primary, foreign, state, config, setting]
# A label is as good with one of these as the rest of its name.
endings: [s, base, value, hex, prod, production, staging, live, test, dev, new, old, '[0-9]+']
# Labels that are also the names of users.
users: [admin, root]
# What may stand for a colon.
verbs: [is, was, è, es, é, est, ist, lautet, это, 是, 为, 為, は, 는, 은]

# By command, the flags whose value is a password. The group is a user's name before it.
commands:
  sshpass|(?:docker|podman|nerdctl|helm registry|az|oc|cf|skopeo|oras) login: '-p[ =]?'
  mongo(?:sh|dump|restore|export|import)?|cypher-shell|cqlsh|rabbitmqadmin: '-p[ =]'
  mysql(?:dump|admin)?|mariadb(?:-dump)?|7za?|rar: '-p'
  (?:redis|valkey)-cli: '-a '
  sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|zip|unzip: '-P ?'
  ldap(?:search|add|modify|delete|whoami): '-w ?'
  curl: '(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user)[ =]?["'']?[^\s:"'']+:'
  smbclient: '-U ?["'']?[^\s%]+%'
  openssl: '(?:-k |-pass(?:in|out|word)? pass:)'
  htpasswd: '(?:-\w*n\w*b\w*|-\w*b\w*n\w*|-\w*b\w* \S+) \S+ '

# Values that stand for a credential, or are something else.
placeholders:
  - '[~.{\[(<…\\]|//|\*\*|-[-a-zA-Z]+$|--'               # a template, a path, a flag
  - '\$[{(]|[$%&@*]+[A-Za-z_][\w-]*(?:$|[/:.%}])|\$[0-9]+$|#[0-9a-f]+$'   # a variable, a number
  - '\w+://'
  - '.*\[masked$'                                        # as a server stores it
  - '[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\W*$'                  # the name of a variable
  - '[\w.:!?-]+(?:[(\[<{]|::)[^0-9!@#]*$|[a-z_][\w.:]*[(\[]|\w+\([a-z_]{4}'   # a call, a look-up, a type
  - '(?:[A-Za-z_]+\??\.)+[A-Za-z_]+!?$'                  # a field
  - '.*(?:\.\.\.|…|\*\*\*|(?i:xxxx)|\$\{|\{\{)'
  - '(?i:(?:your|my|the|some|example|dummy|fake|insert|replace)[_-][a-z_-]*$|.*[_-]here$)'
  - '(?i:(?:true|false|null|none|nil|undefined|string|required|optional|redacted|hidden|masked|empty|unset|todo|same|await|async|self|this|text|varchar|(?:\w*_)?(?:password|passwd|pass|secret|token))$)'
  - '[0-9]+\.[0-9]+$|\+[0-9]+$|[a-z-]+:#'                # a measure, a phone, a style
  - '0x[0-9a-fA-F]{40}$'                                 # an account on a blockchain

# A name with one of these in it, such as `Ed25519KeyStore`, is `numbered` and not `mixed`.
terms:
  - (?i:o?auth[02]|base(?:32|58|64)|sha[1235]|md5|ed25519|argon2|utf(?:8|16)|aes[12]|rsa[1-4]|pbkdf2|fido2)
  - (?i:secp[2-5]|u?int(?:8|16|32|64|128|256)|bytes[1-9]|(?:erc|eip|bip|rfc|pkcs)[0-9]|neo4j|1password|x509|ipv[46])
  - (?:S3|EC2|V[1-9]|E2E|Web3|K8s|I18n)[A-Z][a-z]{2}

# The least that a value must be, by its label's kind and its place: a grade, and a length.
#   word      anything
#   numbered  it has a digit or a sign, as `hunter2` and `blue_horse_2026` do
#   mixed     it has those, and is not just words and numbers joined: `Wint3r!9`
#   hash      hexadecimal digits, or a UUID
#   random    nobody chose it
# Places:
#   assigned  after `=`, quoted after a colon, in an element, an attribute pair or a flag
#   stated    after a colon, in a table's column, alone on the next line, after `user /`
#   beside    after a space, or a verb
#   near      later in the sentence, before "is the", or in the list under the label
needs:
  password: {assigned: [word, 4], stated: [numbered, 4], beside: [mixed, 6], near: [mixed, 8]}
  secret: {assigned: [numbered, 12], stated: [numbered, 12], beside: [hash, 12], near: [random, 14]}
  key: {assigned: [hash, 14], stated: [hash, 14], beside: [random, 14]}
  cookie: {assigned: [mixed, 8], stated: [hash, 14], beside: [hash, 14]}
  login: {assigned: [mixed, 8], stated: [mixed, 8], beside: [random, 16]}
  user: {}
