"""Makes a small Oscar shop in the working folder, and serves it on a free port."""

import secrets
import sys

import django
import oscar
from django.conf import settings
from django.core.management import call_command
from oscar import defaults

MIDDLEWARE = ["contrib.sessions.middleware.Session", "middleware.csrf.CsrfView", "contrib.auth.middleware.Authentication", "contrib.messages.middleware.Message"]
CONTEXT = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "oscar.apps.search.context_processors.search_form",
    "oscar.apps.checkout.context_processors.checkout",
    "oscar.apps.communication.notifications.context_processors.notifications",
    "oscar.core.context_processors.metadata",
]


class WithoutMigrations(dict):
    def __contains__(self, name):
        return True

    def __getitem__(self, name):
        return None


settings.configure(
    **{name: value for name, value in vars(defaults).items() if name.isupper()},
    DEBUG=True,
    SECRET_KEY=secrets.token_hex(),
    ROOT_URLCONF=__name__,
    SITE_ID=1,
    STATIC_URL="/static/",
    MEDIA_URL="/media/",
    MEDIA_ROOT="media",
    EMAIL_BACKEND="django.core.mail.backends.locmem.EmailBackend",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}},
    INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
    MIGRATION_MODULES=WithoutMigrations(),
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    AUTHENTICATION_BACKENDS=["oscar.apps.customer.auth_backends.EmailBackend"],
    HAYSTACK_CONNECTIONS={"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
    MIDDLEWARE=[f"django.{name}Middleware" for name in MIDDLEWARE] + ["oscar.apps.basket.middleware.BasketMiddleware"],
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": CONTEXT}}],
)
django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)

from django.apps import apps
from django.contrib.auth.models import User
from django.urls import include, path

urlpatterns = [path("i18n/", include("django.conf.urls.i18n")), path("", include(apps.get_app_config("oscar").urls[0]))]


def create(model, **values):
    return apps.get_model(model).objects.create(**values)


user = User.objects.create_superuser("keeper", email=sys.argv[1], password=sys.argv[2])
country = create("address.Country", iso_3166_1_a2="GB", name="United Kingdom", printable_name="United Kingdom", is_shipping_country=True)
create("address.UserAddress", user=user, first_name="Ada", last_name="Abara", line1="1 Quay Street", line4="Leeds", postcode="LS1 4AP", country=country)
kind, partner = create("catalogue.ProductClass", name="Books"), create("partner.Partner", name="Warehouse")
partner.users.add(user)
category = apps.get_model("catalogue.Category").add_root(name="Gardening")
wishlist = create("wishlists.WishList", owner=user, name="Birthday")
for number, title in enumerate(["A Year of Orchards", "Notes on Bridges"]):
    product = create("catalogue.Product", title=title, product_class=kind, upc=str(number))
    product.categories.add(category)
    create("partner.StockRecord", product=product, partner=partner, partner_sku=str(number), price=12, num_in_stock=50)
    wishlist.add(product)
create("reviews.ProductReview", product=product, score=4, title="Sound", body="A good read.", name="Bruno", email="bruno@example.com", status=1)
create("offer.Range", name="Everything", includes_all_products=True)
create("communication.Notification", recipient=user, subject="Welcome", body="Thank you for joining.")
call_command("runserver", "127.0.0.1:0", use_reloader=False)
