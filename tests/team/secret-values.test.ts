import { expect, test } from "vitest";
import { maskSecrets } from "../../server/access/secret-values";

test.each([
  ["API_KEY=abc cmd", "API_KEY=*** cmd"],
  ["PORT=3000 api_token='a b' npm start", "PORT=3000 api_token=*** npm start"],
  ['export PGPASSWORD="a \\" b"; psql', "export PGPASSWORD=***; psql"],
  ["SECRET_KEY_BASE=a\\ b rails s", "SECRET_KEY_BASE=*** rails s"],
  ["TOKEN=$(echo a b) cmd", "TOKEN=*** cmd"],
  ["TOKEN='never closed", "TOKEN=***"],
  ["cmd --password abc --verbose", "cmd --password *** --verbose"],
  ["cmd --password \\\n  abc", "cmd --password \\\n  ***"],
  ["cmd --api-key=abc --clientSecret abc", "cmd --api-key=*** --clientSecret ***"],
  ["cmd --db-pass -abc", "cmd --db-pass ***"],
  ["java -Dspring.datasource.password=abc App", "java -Dspring.datasource.password=*** App"],
  ['docker run -e "DB_PASSWORD=a b" image', 'docker run -e "DB_PASSWORD=***" image'],
  ["sh -c 'API_KEY=abc serve'", "sh -c 'API_KEY=*** serve'"],
  ["psql postgres://app:abc@db/shop", "psql postgres://app:***@db/shop"],
  ["DATABASE_URL=postgres://app:a@b/c@db:5432 cmd", "DATABASE_URL=postgres://app:***@db:5432 cmd"],
  ["redis-cli -u redis://:abc@cache", "redis-cli -u redis://:***@cache"],
  ["git clone https://0123456789abcdef0123@host/a.git", "git clone https://***@host/a.git"],
  ["curl 'http://host/?page=2&access_token=abc&x=1'", "curl 'http://host/?page=2&access_token=***&x=1'"],
  ['curl -H "Authorization: Bearer abc" host', 'curl -H "Authorization: ***" host'],
  ["curl -H 'X-Api-Key: abc' -u ada:abc host", "curl -H 'X-Api-Key: ***' -u ada:*** host"],
  [`curl -d '{"user": "ada", "password": "a b"}' host`, `curl -d '{"user": "ada", "password": ***}' host`],
  ["x '--password' 'abc'", "x '--password' ***"],
  ['["psql", "--password", "abc", "shop"]', '["psql", "--password", ***, "shop"]'],
  ['{"password" : "abc"}', '{"password" : ***}'],
  [
    "API_KEYS=a NO_REPLY_PASSWORD=a DB_PASS_PROD=a OPENAIKEY=//a",
    "API_KEYS=*** NO_REPLY_PASSWORD=*** DB_PASS_PROD=*** OPENAIKEY=***",
  ],
  ["redis-server --requirepass abc", "redis-server --requirepass ***"],
  ["aws configure set aws_secret_access_key abc", "aws configure set aws_secret_access_key ***"],
  ["curl -H 'X-Api-Key:abc' host", "curl -H 'X-Api-Key:***' host"],
  ["psql postgres://me@corp.com:'abc'@db", "psql postgres://me@corp.com:***@db"],
  ["psql postgres://app:1234/5@db", "psql postgres://app:***@db"],
  ["migrate app:abc@tcp(db:3306)/x", "migrate app:***@tcp(db:3306)/x"],
  ["mysql -u root -pabc shop", "mysql -u root -p*** shop"],
  ["sshpass -p abc ssh -p 22 host", "sshpass -p *** ssh -p 22 host"],
  ["deploy ghp_0123456789abcdefghij", "deploy ghp_***"],
  ["porthole-client ph_0123456789abcdefghij", "porthole-client ph_***"],
])("%s", (command, masked) => expect(maskSecrets(command)).toBe(masked));

test.each([
  "NODE_ENV=test PORT=3000 npm run dev -- --host 0.0.0.0",
  'API_KEY=$API_KEY cmd --token "${TOKEN}"',
  "git log --author ada --max-count 3",
  "docker login --password-stdin host",
  "serve --key-file tls.pem --max-tokens 100 --no-auth now",
  "jest --passWithNoTests src",
  "KEYCLOAK_URL=http://localhost:8080/a@b cmd",
  "git clone ssh://git@host:22/a.git",
  "docker run -u 1000:1000 -p 80:80 image",
  "grep -r password src",
  "npm run auth:dev",
  "pytest tests/test_auth.py::test_login",
  "curl http://auth:8080/health http://localhost:3000?email=a@b.com",
  "docker run --name mongo -p 27017:27017 myorg/auth:1.2",
  "python -u app:main",
])("%s stays", (command) => expect(maskSecrets(command)).toBe(command));

// At this length, work that grew with the square of it would outlast the test.
test.each(["$(", "key=$(", "key://", "--key --a'", "a://b:", "mysql ", 'key=\\"'])(
  "a megabyte of %s is got through",
  (part) => {
    expect(maskSecrets(`PASSWORD=abc key=${part.repeat(1_000_000 / part.length)}`)).toMatch(
      /^PASSWORD=\*\*\* /,
    );
  },
);
