from django.contrib import admin

from .models import Author, Book, Chapter, Topic

admin.site.register([Author, Topic], search_fields=["name"])


class ChapterInline(admin.TabularInline):
    model = Chapter
    extra = 0


@admin.register(Book)
class BookAdmin(admin.ModelAdmin):
    autocomplete_fields = ["author", "topics"]
    inlines = [ChapterInline]
    list_display = ["title", "author", "shelf_mark", "status"]
    list_filter = ["status"]
    search_fields = ["title", "author__name"]
