import datetime
import django.contrib.postgres.fields
import django.contrib.postgres.fields.ranges
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
import loans.models.loans
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Person',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('username', models.CharField(max_length=150, unique=True, verbose_name='username')),
                ('name', models.CharField(blank=True, max_length=200, verbose_name='name')),
                ('email', models.EmailField(blank=True, max_length=254, verbose_name='email')),
                ('role', models.TextField(choices=[('staff', 'Staff'), ('supervisor', 'Supervisor'), ('desk', 'Desk'), ('admin', 'Administrator')], default='staff', verbose_name='role')),
                ('is_active', models.BooleanField(default=True, verbose_name='active')),
                ('language', models.TextField(blank=True, verbose_name='language')),
                ('edited_fields', models.JSONField(blank=True, default=list)),
                ('date_joined', models.DateTimeField(default=django.utils.timezone.now)),
                ('supervisor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='reports', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name_plural': 'people',
            },
        ),
        migrations.CreateModel(
            name='Claim',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('period', django.contrib.postgres.fields.ranges.DateTimeRangeField()),
            ],
        ),
        migrations.CreateModel(
            name='Downtime',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('period', django.contrib.postgres.fields.ranges.DateTimeRangeField()),
                ('cause', models.TextField(choices=[('maintenance', 'Maintenance'), ('damaged', 'Damaged'), ('lost', 'Lost'), ('unbookable', 'Not for loan'), ('retired', 'Retired')])),
                ('note', models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name='Gap',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('since', models.DateTimeField()),
                ('until', models.DateTimeField(default=django.utils.timezone.now)),
                ('listed', models.JSONField(default=dict)),
                ('has_other_workflows', models.BooleanField(default=False)),
                ('differences', models.JSONField(default=list)),
            ],
            options={
                'get_latest_by': 'pk',
            },
        ),
        migrations.CreateModel(
            name='LoanRequest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('items', models.JSONField(default=list)),
                ('starts_at', models.DateTimeField(null=True)),
                ('ends_at', models.DateTimeField(null=True)),
                ('reason', models.TextField(blank=True)),
                ('state', models.TextField(choices=[('received', 'Received'), ('needs_information', 'Needs information'), ('ready_for_review', 'Awaiting review'), ('approved', 'Approved'), ('committing', 'Being booked'), ('reconciling', 'Checking the booking'), ('confirmed', 'Confirmed'), ('on_loan', 'On loan'), ('returned', 'Returned'), ('rejected', 'Rejected'), ('expired', 'Expired'), ('cancelling', 'Being cancelled'), ('cancelled', 'Cancelled')], default='received')),
                ('why', models.TextField(blank=True)),
                ('why_data', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('text', models.TextField(blank=True)),
                ('words', models.TextField(blank=True)),
                ('reading', models.JSONField(null=True)),
                ('walk_up', models.BooleanField(default=False)),
                ('questions', models.JSONField(default=list)),
                ('run_id', models.UUIDField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Stray',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('destination', models.TextField()),
                ('reference', models.TextField()),
                ('record', models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name='StrayUnit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('period', django.contrib.postgres.fields.ranges.DateTimeRangeField()),
            ],
        ),
        migrations.CreateModel(
            name='Unit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('tag', models.CharField(max_length=100, verbose_name='asset tag')),
                ('name', models.CharField(blank=True, max_length=200, verbose_name='name')),
                ('location', models.CharField(blank=True, max_length=200, verbose_name='location')),
                ('serial', models.CharField(blank=True, max_length=200, verbose_name='serial number')),
                ('imported', models.JSONField(blank=True, default=dict)),
            ],
        ),
        migrations.CreateModel(
            name='CalendarFeed',
            fields=[
                ('person', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to=settings.AUTH_USER_MODEL)),
                ('digest', models.TextField(unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Booking',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('destination', models.TextField()),
                ('service', models.TextField(blank=True)),
                ('action', models.TextField(choices=[('book', 'Book'), ('change', 'Change'), ('adjust', 'Adjust'), ('cancel', 'Cancel')])),
                ('key', models.TextField()),
                ('status', models.TextField(choices=[('pending', 'Not settled'), ('live', 'Booked'), ('replaced', 'Replaced'), ('released', 'Released'), ('failed', 'Not carried out')], default='pending')),
                ('unit_ids', django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                ('starts_at', models.DateTimeField()),
                ('ends_at', models.DateTimeField()),
                ('turnaround', models.DurationField()),
                ('external_id', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('proposal', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='approvals.proposal')),
            ],
        ),
        migrations.CreateModel(
            name='Category',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('allowed_roles', models.JSONField(blank=True, default=list)),
                ('allowed_people', models.JSONField(blank=True, default=list)),
                ('longest_loan', models.DurationField(blank=True, null=True)),
            ],
            options={
                'verbose_name_plural': 'categories',
                'constraints': [models.UniqueConstraint(django.db.models.functions.text.Lower('name'), name='one_category_per_name')],
            },
        ),
        migrations.CreateModel(
            name='DeskRules',
            fields=[
                ('id', models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False)),
                ('time_zone', models.TextField(blank=True, verbose_name='time zone')),
                ('opening_hours', models.JSONField(blank=True, default=dict)),
                ('closed_days', models.JSONField(blank=True, default=list)),
                ('notice', models.DurationField(default=datetime.timedelta)),
                ('turnaround', models.DurationField(default=datetime.timedelta)),
                ('longest_loan', models.DurationField(blank=True, null=True)),
                ('latest_return', models.DateField(blank=True, null=True)),
                ('no_show_grace', models.DurationField(blank=True, null=True)),
                ('reminder_lead', models.DurationField(default=datetime.timedelta(days=1))),
            ],
            options={
                'verbose_name_plural': 'desk rules',
                'constraints': [models.CheckConstraint(condition=models.Q(('id', 1)), name='one_set_of_rules')],
            },
        ),
        migrations.CreateModel(
            name='EquipmentModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, verbose_name='model')),
                ('title', models.CharField(blank=True, max_length=200, verbose_name='title')),
                ('manufacturer', models.CharField(blank=True, max_length=200, verbose_name='manufacturer')),
                ('description', models.TextField(blank=True, verbose_name='description')),
                ('photo', models.ImageField(blank=True, upload_to='photos/', verbose_name='photo')),
                ('pooled', models.BooleanField(default=False, verbose_name='counted by quantity')),
                ('updated_at', models.DateTimeField(auto_now=True, db_index=True)),
                ('category', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='models', to='loans.category')),
            ],
        ),
        migrations.CreateModel(
            name='Custody',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('holder_name', models.TextField(blank=True)),
                ('out_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('due_at', models.DateTimeField(null=True)),
                ('back_at', models.DateTimeField(db_index=True, null=True)),
                ('condition', models.TextField(blank=True, choices=[('good', 'In order'), ('damaged', 'Damaged'), ('lost', 'Lost')])),
                ('note', models.TextField(blank=True)),
                ('exchanged', models.BooleanField(default=False)),
                ('holder', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='custodies', to=settings.AUTH_USER_MODEL)),
                ('model', models.ForeignKey(db_constraint=False, db_index=False, editable=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='loans.equipmentmodel')),
            ],
            options={
                'verbose_name_plural': 'custodies',
            },
        ),
        migrations.CreateModel(
            name='Alias',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('phrase', models.CharField(max_length=100, verbose_name='phrase')),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('model', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='aliases', to='loans.equipmentmodel')),
            ],
            options={
                'verbose_name_plural': 'aliases',
            },
        ),
        migrations.CreateModel(
            name='ImportJob',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('kind', models.TextField(choices=[('equipment', 'Equipment'), ('people', 'People')])),
                ('filename', models.TextField()),
                ('data', models.BinaryField()),
                ('options', models.JSONField(default=dict)),
                ('findings', models.JSONField(default=dict)),
                ('stage', models.TextField(choices=[('preview', 'Not imported yet'), ('running', 'Importing'), ('done', 'Imported')], default='preview')),
                ('done', models.PositiveIntegerField(default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('actor', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Kit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('description', models.TextField(blank=True, verbose_name='description')),
            ],
            options={
                'constraints': [models.UniqueConstraint(django.db.models.functions.text.Lower('name'), name='one_kit_per_name')],
            },
        ),
        migrations.CreateModel(
            name='KitItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('quantity', models.PositiveIntegerField(default=1, verbose_name='quantity')),
                ('kit', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='loans.kit')),
                ('model', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='loans.equipmentmodel')),
            ],
        ),
        migrations.CreateModel(
            name='LinkedService',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('destination', models.CharField(max_length=100, verbose_name='destination')),
                ('alternatives', models.JSONField(blank=True, default=list)),
                ('recovery', models.TextField(choices=[('release', 'Release everything that was booked'), ('ask', 'Ask the responsible person')], default='ask', verbose_name='recovery')),
                ('category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='services', to='loans.category')),
            ],
        ),
        migrations.CreateModel(
            name='Loan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('items', models.JSONField(default=list)),
                ('starts_at', models.DateTimeField(null=True)),
                ('ends_at', models.DateTimeField(null=True)),
                ('reason', models.TextField(blank=True)),
                ('state', models.TextField(choices=[('received', 'Received'), ('needs_information', 'Needs information'), ('ready_for_review', 'Awaiting review'), ('approved', 'Approved'), ('committing', 'Being booked'), ('reconciling', 'Checking the booking'), ('confirmed', 'Confirmed'), ('on_loan', 'On loan'), ('returned', 'Returned'), ('rejected', 'Rejected'), ('expired', 'Expired'), ('cancelling', 'Being cancelled'), ('cancelled', 'Cancelled')], default='received')),
                ('why', models.TextField(blank=True)),
                ('why_data', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('reference', models.TextField(default=loans.models.loans.new_reference)),
                ('unit_ids', django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), default=list, size=None)),
                ('cancel_asked_at', models.DateTimeField(null=True)),
                ('cancel_why', models.JSONField(null=True)),
                ('returned_at', models.DateTimeField(null=True)),
                ('reminded', models.TextField(blank=True)),
                ('submission_key', models.TextField(null=True)),
                ('submission_digest', models.TextField(blank=True)),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('borrower', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='loans', to=settings.AUTH_USER_MODEL)),
            ],
        ),
    ]
