//! Packages that are used without their name being written.

use coderec_semantic::Ecosystem;

use crate::findings::context::pattern;

/// Whether a tool, a runtime or another package commonly loads `name` on its own.
pub(super) fn is_loaded_implicitly(ecosystem: Ecosystem, name: &str) -> bool {
    let form = match ecosystem {
        Ecosystem::Npm => pattern!(
            r"(?x) ^@(types|babel|swc|tsconfig|typescript-eslint|vitest|storybook|commitlint|semantic-release|docusaurus|angular[^/]*|nestjs|nuxt[^/]*|iconify[^/]*|capacitor|react-native[^/]*|parcel|rollup|esbuild|img|opentelemetry|size-limit|changesets|graphql-codegen|emotion|popperjs|netlify|nx|vue|vueuse)/
            | ^(typescript|tslib|react|react-dom|react-is|vue|svelte|sharp|sass[^/]*|less|stylus|postcss|autoprefixer|core-js|terser|lightningcss|regenerator-runtime|jsdom|happy-dom|canvas|encoding|bufferutil|utf-8-validate|fsevents|pg[^/]*|mysql2?|sqlite3|better-sqlite3|mongodb|rxjs|reflect-metadata|zone\.js|class-(validator|transformer)|graphql|nodemailer|ts-node|jiti|@prisma/client|prisma|buffer|process|util|events|assert|url|punycode|husky|postinstall-postinstall|react-refresh|pino-pretty|critters|hbs|ejs|pug|handlebars|caniuse-lite|browserslist|[^/]*-in-the-middle)$
            | ^(expo|react-native|gatsby|karma|grunt|jest|babel|webpack|stylelint|hexo|ember|metro)(-|$) | eslint | prettier | -loader$ | -cli$ | /cli$ | (linux|darwin|win32)-"
        ),
        Ecosystem::Python => pattern!(
            r"(?xi) ^(types-|pytest|sphinx|mkdocs|flake8|opentelemetry|psycopg|mysql|jaraco|backports|importlib|typing) | -stubs$
            | ^(gunicorn|uvicorn|uwsgi|daphne|hypercorn|granian|waitress|gevent|eventlet|greenlet|uvloop|httptools|websockets|wsproto|watchfiles|watchdog|pymysql|asyncpg|aiosqlite|aiomysql|pyodbc|redis|hiredis|pylibmc|pymemcache|pillow|tzdata|pytz|cryptography|pyopenssl|cffi|bcrypt|argon2-cffi|certifi|lxml|html5lib|openpyxl|xlrd|xlsxwriter|pyarrow|tabulate|brotli|zstandard|h2|pysocks|socksio|python-multipart|email-validator|python-dotenv|jinja2|itsdangerous|setuptools|wheel|pip|colorama|pygments|boto3|botocore|orjson|ujson|protobuf|grpcio|pycurl|setproctitle|urllib3|idna|six|numpy|scipy|pydantic|sentencepiece|accelerate|ipython|pywin32|werkzeug|asgiref|sqlparse|markupsafe|flower|supervisor)$"
        ),
        _ => pattern!(r"-sys$|^(prost|prost-types|getrandom|openssl|serde|workspace-hack)$"),
    };
    form.is_match(name)
}

/// The words of which Ruby code that uses the gem `name` has one. Most gems have none: they add
/// methods to a framework.
pub(super) fn signs_of_gem(name: &str) -> Option<&'static [&'static str]> {
    Some(match name {
        "kredis" => &["Kredis"],
        "httparty" => &["HTTParty"],
        "faraday" => &["Faraday"],
        "rest-client" => &["RestClient"],
        "devise" => &["Devise"],
        "pundit" => &["Pundit"],
        "cancancan" => &["CanCan", "load_and_authorize_resource"],
        "sidekiq" => &["Sidekiq"],
        "resque" => &["Resque"],
        "stripe" => &["Stripe"],
        "redcarpet" => &["Redcarpet"],
        "friendly_id" => &["FriendlyId"],
        "aasm" => &["AASM"],
        "pg_search" => &["PgSearch"],
        "carrierwave" => &["CarrierWave", "mount_uploader"],
        "rqrcode" => &["RQRCode"],
        "jwt" => &["JWT"],
        "faker" => &["Faker"],
        _ => return None,
    })
}

/// What Python code imports the distribution `name` as, where no part of its name says so.
pub(super) fn module_of(name: &str) -> Option<&'static str> {
    Some(match name.to_lowercase().as_str() {
        "beautifulsoup4" => "bs4",
        "scikit-learn" => "sklearn",
        "scikit-image" => "skimage",
        "opencv-python" | "opencv-python-headless" | "opencv-contrib-python" => "cv2",
        "pymupdf" => "fitz",
        "pycryptodome" => "Crypto",
        "pycryptodomex" => "Cryptodome",
        "pynacl" => "nacl",
        "pygobject" => "gi",
        "dnspython" => "dns",
        "gitpython" => "git",
        "attrs" => "attr",
        "djangorestframework" => "rest_framework",
        _ => return None,
    })
}
