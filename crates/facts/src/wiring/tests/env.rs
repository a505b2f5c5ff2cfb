//! Each line is a variable: its name, `=default`, `required`, `secret`, and where it is read and
//! set.

use super::{expect, wire};

fn check(archive: &str) {
    let env = wire(archive).1.env;
    let mut lines = Vec::new();
    for variable in &env.variables {
        let mut line = variable.name.clone();
        if let Some(default) = &variable.default {
            line += &format!("={default}");
        }
        for (holds, word) in [
            (variable.required, " required"),
            (variable.secret, " secret"),
            (variable.inferred, " inferred"),
        ] {
            if holds {
                line += word;
            }
        }
        line.extend(variable.reads.iter().map(|read| format!(" {read}")));
        line.extend(variable.declared.iter().map(|set| format!(" set {set}")));
        lines.push(line);
    }
    for unknown in &env.unknown {
        lines.push(format!("unknown {} {}", unknown.name, unknown.read));
    }
    expect(archive, lines);
}

#[test]
fn wrappers_are_followed_to_the_call_that_names_the_variable() {
    check(
        r#"
DB_PASSWORD=[REDACTED] secret app.py:L2
DB_PASSWORD_FILE app.py:L2
APP_PORT=80 app.py:L3
MODE options.py:L7
A app.py:L5
B app.py:L5
HOME required app.py:L6
unknown ‹pick()› app.py:L7
-- options.py --
import os
from typing import overload
@overload
def secret(name): ...
def secret(name, default=None):
    path = os.getenv(name + "_FILE")
    mode = os.getenv("MODE")
    return os.getenv(name, default)
def number(name, default): return int(plain("APP_" + name.upper(), default))
def plain(name, default): return os.environ.get(name, default)
-- app.py --
import os; from options import secret, number, plain
password = secret("DB_PASSWORD", "hunter2")
port = number("port", 80)
for name in ["A", "B"]:
    os.getenv(name)
os.environ["HOME"]
plain(pick(), None)
os.environ["WRITTEN"] = "1"
"#,
    );
}

#[test]
fn a_namesake_of_a_reader_is_none() {
    check(
        "# Nothing.\n-- a.js --\nfunction f(process) { return process.env.A }\n-- b.py --\ndef getenv(name): pass\ngetenv('B')\n",
    );
}

#[test]
fn schemas_classes_tags_and_tables_name_variables() {
    check(
        r#"
QUEUE=mail a.ts:L2
SHOP_TIMEOUT=3 b.py:L4
SHOP_HOST required b.py:L5
LISTEN=:80 c/tags.go:L2
A=1 inferred c/table.go:L4
B inferred c/table.go:L4
C inferred c/table.go:L4
D inferred c/table.go:L4
LOG_LEVEL d.rs:L1
-- a.ts --
import { z } from "zod";
z.object({ QUEUE: z.string().default("mail") }).parse(process.env);
-- b.py --
from pydantic_settings import BaseSettings
class Settings(BaseSettings):
    model_config = dict(env_prefix="shop_")
    timeout: int = 3
    host: str
-- c/tags.go --
package c
type T struct { Listen string `env:"LISTEN" envDefault:":80"` }
-- c/table.go --
package c
import "os"
func load() { parse(os.Environ()) }
var options = map[string]option{"A": {defaultValue: "1"}, "B": {}, "C": {}, "D": {}}
-- d.rs --
struct Args { #[arg(long, env)] log_level: String }
"#,
    );
}

#[test]
fn files_set_variables_and_no_value_of_theirs_is_kept() {
    check(
        r#"
PORT a.js:L1 set Dockerfile:L2 set compose.yml:L3
PLAIN=[REDACTED] a.js:L1
WORD=[REDACTED] a.js:L2
OLD_OPTION set .env.example:L2
API_KEY secret set .env.example:L1
-- a.js --
process.env.PORT; process.env.PLAIN ?? "a8Hk29dLq0Zx71Pw"
const password = "opensesame"; process.env.WORD || password
-- .env.example --
API_KEY=a8Hk29dLq0Zx71Pw
# OLD_OPTION=1
-- Dockerfile --
FROM node
ENV LANG=C PORT=80
-- compose.yml --
services:
  web:
    environment: [PORT=80, TZ=UTC]
"#,
    );
}

#[test]
fn only_a_placeholder_names_a_variable_and_only_a_default_makes_it_optional() {
    check(
        r#"
MAIL_HOST=local A.kt:L3
HOST required b.py:L4
PORT=80 b.py:L5
TAGS b.py:L6
REGION required b.py:L7
DATABASE_URL required secret prisma.config.ts:L2
-- A.kt --
import org.springframework.beans.factory.annotation.Value
val path = "/${VERSION}/a"
class A(@Value("\${MAIL_HOST:local}") val host: String)
-- b.py --
from pydantic import BaseModel, Field
from pydantic_settings import BaseSettings
class Settings(BaseSettings):
    host: str = Field(..., min_length=1)
    port: int = Field(80)
    tags: list = Field(default_factory=list)
    zone: str = Field(alias="REGION")
class Body(BaseModel):
    name: str = Field(alias="NAME")
-- package.json --
{ "devDependencies": { "prisma": "7" } }
-- prisma.config.ts --
import { env } from "prisma/config";
export default { datasource: { url: env("DATABASE_URL") } };
"#,
    );
}
