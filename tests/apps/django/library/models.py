from django.db import models


class Author(models.Model):
    name = models.CharField(max_length=80)
    country = models.CharField(max_length=40, blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self):
        return self.name


class Topic(models.Model):
    name = models.CharField(max_length=40)

    class Meta:
        ordering = ["name"]

    def __str__(self):
        return self.name


class Book(models.Model):
    title = models.CharField(max_length=120)
    author = models.ForeignKey(Author, models.CASCADE)
    topics = models.ManyToManyField(Topic, blank=True)
    shelf_mark = models.CharField(max_length=12, unique=True)
    published = models.DateField(null=True, blank=True)
    status = models.CharField(max_length=10, default="shelved", choices={"shelved": "Shelved", "lent": "Lent", "lost": "Lost"})

    def __str__(self):
        return self.title


class Chapter(models.Model):
    book = models.ForeignKey(Book, models.CASCADE)
    heading = models.CharField(max_length=80)
    pages = models.PositiveIntegerField()
    proofread = models.BooleanField(default=False)

    def __str__(self):
        return self.heading
