import django.contrib.postgres.fields
import django.core.serializers.json
import django.utils.timezone
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='DailyFigures',
            fields=[
                ('day', models.DateField(primary_key=True, serialize=False)),
                ('most_exceptions', models.PositiveIntegerField(default=0)),
                ('median_wait', models.DurationField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('digest', models.TextField()),
                ('verdict', models.TextField(choices=[('approve', 'Approved'), ('reject', 'Rejected'), ('request_changes', 'Changes requested'), ('withdraw', 'Approval withdrawn')])),
                ('policy_version', models.PositiveIntegerField(default=0)),
                ('comment', models.TextField(blank=True)),
                ('conditions', models.JSONField(default=dict)),
                ('suggestion', models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('about', models.TextField(blank=True, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name='Notice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.TextField()),
                ('data', models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('reference', models.TextField(blank=True)),
                ('url', models.TextField(blank=True)),
                ('once', models.TextField(null=True)),
                ('asks_about', models.UUIDField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('read_at', models.DateTimeField(null=True)),
                ('mail_due', models.BooleanField(default=True)),
                ('mailed_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='PolicyVersion',
            fields=[
                ('version', models.PositiveIntegerField(primary_key=True, serialize=False)),
                ('rules', models.JSONField()),
                ('note', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Proposal',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('kind', models.TextField()),
                ('reference', models.TextField()),
                ('version', models.PositiveIntegerField()),
                ('title', models.TextField(blank=True)),
                ('content', models.JSONField()),
                ('digest', models.TextField()),
                ('parties', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None)),
                ('due_at', models.DateTimeField(null=True)),
                ('facets', models.JSONField(default=dict)),
                ('provenance', models.JSONField(default=dict)),
                ('evidence', models.JSONField(default=dict)),
                ('run_id', models.UUIDField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='RaisedAlert',
            fields=[
                ('name', models.TextField(primary_key=True, serialize=False)),
                ('count', models.PositiveIntegerField()),
                ('told_at', models.DateTimeField()),
                ('seen_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='StandIn',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('starts_at', models.DateTimeField()),
                ('ends_at', models.DateTimeField(db_index=True)),
                ('ended_at', models.DateTimeField(null=True)),
            ],
        ),
    ]
