"""Makes the library's database in the working folder, and serves Django's admin on a free port."""

import secrets
import sys

import django
from django.conf import settings
from django.core.management import call_command

CONTRIB = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
CONTEXT = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]

settings.configure(
    DEBUG=True,
    SECRET_KEY=secrets.token_hex(),
    ROOT_URLCONF="library.urls",
    TIME_ZONE="UTC",
    STATIC_URL="static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "library.db"}},
    INSTALLED_APPS=[f"django.contrib.{name}" for name in CONTRIB] + ["library"],
    # These two only save time: tables come straight from the models, and signing in is not slowed.
    MIGRATION_MODULES=dict.fromkeys(CONTRIB),
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": CONTEXT},
        }
    ],
)
django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)

from django.contrib.auth.models import User

User.objects.create_superuser(sys.argv[1], password=sys.argv[2])
call_command("runserver", "127.0.0.1:0", use_reloader=False)
