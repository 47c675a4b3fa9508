import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.contrib.postgres.search
import django.core.serializers.json
import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='ChoreTurn',
            fields=[
                ('name', models.TextField(primary_key=True, serialize=False)),
                ('started_at', models.DateTimeField()),
                ('succeeded_at', models.DateTimeField(null=True)),
                ('error', models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name='DestinationState',
            fields=[
                ('name', models.TextField(primary_key=True, serialize=False)),
                ('calls', models.JSONField(default=dict)),
                ('next_call_at', models.DateTimeField(null=True)),
                ('retry_at', models.DateTimeField(null=True)),
                ('send_failures', models.PositiveIntegerField(default=0)),
                ('send_at', models.DateTimeField(null=True)),
                ('lookup_failures', models.PositiveIntegerField(default=0)),
                ('lookup_at', models.DateTimeField(null=True)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='FailedWrite',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(db_index=True)),
                ('run_id', models.UUIDField()),
                ('workflow', models.TextField()),
                ('error', models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name='Heartbeat',
            fields=[
                ('name', models.TextField(primary_key=True, serialize=False)),
                ('started_at', models.DateTimeField()),
                ('seen_at', models.DateTimeField()),
                ('worked_at', models.DateTimeField(null=True)),
                ('message_at', models.DateTimeField(null=True)),
                ('running', models.IntegerField()),
                ('stalled_seconds', models.FloatField()),
                ('workflows', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
            ],
        ),
        migrations.CreateModel(
            name='JournalEntry',
            fields=[
                ('pk', models.CompositePrimaryKey('run_id', 'position', blank=True, editable=False, primary_key=True, serialize=False)),
                ('run_id', models.UUIDField()),
                ('at', models.DateTimeField()),
                ('position', models.IntegerField()),
                ('checkpoint', models.BooleanField()),
                ('kind', models.TextField()),
                ('key', models.TextField()),
                ('value', models.TextField(null=True)),
                ('meta', models.TextField(null=True)),
            ],
            options={
                'verbose_name_plural': 'journal entries',
                'db_table': 'orchestration_journal',
            },
        ),
        migrations.CreateModel(
            name='OperationReceipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.TextField(choices=[('reply', "The destination's reply"), ('lookup', 'A look-up'), ('finding', "An administrator's finding")], default='reply')),
                ('attempt_number', models.PositiveIntegerField(default=0)),
                ('external_id', models.TextField()),
                ('data', models.JSONField(default=dict)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.UUIDField(primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('changed_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('due_at', models.DateTimeField(null=True)),
                ('fence', models.IntegerField(db_default=0)),
                ('wakes', models.IntegerField(db_default=0)),
                ('crashes', models.IntegerField(db_default=0)),
                ('crash_position', models.IntegerField(null=True)),
                ('has_turn', models.BooleanField(db_default=False)),
                ('in_process', models.BooleanField(db_default=False)),
                ('suspending', models.BooleanField(db_default=False)),
                ('workflow', models.TextField()),
                ('version', models.TextField()),
                ('status', models.TextField(choices=[('ready', 'Ready to run'), ('running', 'Running'), ('waiting', 'Waiting'), ('suspended', 'Suspended'), ('held', 'Held for review'), ('failed', 'Failed'), ('done', 'Done'), ('cancelled', 'Cancelled')])),
                ('reason', models.TextField(blank=True, db_default='')),
                ('detail', models.TextField(blank=True, db_default='')),
                ('reference', models.TextField(blank=True, db_default='')),
                ('owner', models.TextField(blank=True, db_default='')),
                ('waiting_on', models.TextField(blank=True, db_default='')),
                ('worker', models.TextField(blank=True, db_default='')),
                ('lock', models.TextField(blank=True, db_default='')),
                ('inbox', models.JSONField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Stop',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.TextField(choices=[('intake', 'Take no new requests'), ('work', 'Suspend work in progress'), ('destination', 'Disable a destination'), ('restore', 'Send nothing until records are compared')])),
                ('name', models.TextField(blank=True)),
                ('reason', models.TextField()),
                ('since', models.DateTimeField(default=django.utils.timezone.now)),
                ('waiters', django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None)),
            ],
        ),
        migrations.CreateModel(
            name='AuditEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('reference', models.TextField(blank=True)),
                ('code', models.TextField()),
                ('data', models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('manual', models.BooleanField(default=False)),
                ('actor', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name_plural': 'audit entries',
            },
        ),
        migrations.CreateModel(
            name='Operation',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('key', models.TextField()),
                ('effect', models.TextField()),
                ('has_hooks', models.BooleanField(default=False)),
                ('destination', models.TextField()),
                ('reference', models.TextField(blank=True)),
                ('intent', models.JSONField()),
                ('payload', models.JSONField()),
                ('approval_id', models.TextField(blank=True)),
                ('undoes', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('state', models.TextField(choices=[('pending', 'Waiting to send'), ('sending', 'Sending'), ('stalled', 'Stalled'), ('unknown', 'Outcome unknown'), ('needs_review', 'Needs a person'), ('unconfirmed', 'Sent, not confirmed'), ('done', 'Done'), ('failed', 'Refused'), ('closed', 'Withdrawn')])),
                ('changed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('why', models.TextField(blank=True)),
                ('failure', models.TextField(blank=True)),
                ('detail', models.TextField(blank=True)),
                ('failure_data', models.JSONField(default=dict)),
                ('clash', models.TextField(blank=True)),
                ('attempt_count', models.PositiveIntegerField(default=0)),
                ('cleared', models.PositiveIntegerField(default=0)),
                ('tries', models.PositiveIntegerField(default=0)),
                ('receipts_seen', models.PositiveIntegerField(default=0)),
                ('resend_refused', models.BooleanField(default=False)),
                ('next_at', models.DateTimeField(null=True)),
                ('hurried_at', models.DateTimeField(null=True)),
                ('ruled_out_at', models.DateTimeField(null=True)),
                ('queued', models.BooleanField(default=False)),
                ('run_id', models.UUIDField(null=True)),
                ('waiters', django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None)),
            ],
            options={
                'indexes': [models.Index(fields=['reference'], name='operation_by_reference'), models.Index(condition=models.Q(('next_at__isnull', False)), fields=['next_at'], name='operation_due'), models.Index(condition=models.Q(('state', 'done'), _negated=True), fields=['state', 'destination', 'created_at'], name='operation_not_done'), models.Index(condition=models.Q(('clash', ''), _negated=True), fields=['changed_at'], name='operation_clashing'), models.Index(condition=models.Q(('undoes', ''), _negated=True), fields=['undoes'], name='operation_undoing'), models.Index(fields=['created_at', 'id'], name='operation_by_age')],
                'constraints': [models.UniqueConstraint(fields=('key',), name='one_operation_per_key')],
            },
        ),
        migrations.CreateModel(
            name='Lookup',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('after_attempt', models.PositiveIntegerField(default=0)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('ended_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('result', models.TextField(choices=[('found', 'Found'), ('not_found', 'Not found'), ('mismatch', 'Found, but different or more than once'), ('no_answer', 'No answer')])),
                ('detail', models.TextField(blank=True)),
                ('operation', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='lookups', to='orchestration.operation')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Finding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('after_attempt', models.PositiveIntegerField(default=0)),
                ('verdict', models.TextField(choices=[('happened', 'It happened'), ('did_not_happen', 'It did not happen')])),
                ('receipt_id', models.TextField(blank=True)),
                ('evidence', models.TextField()),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('actor', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('operation', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='findings', to='orchestration.operation')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Attempt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('approval_id', models.TextField(blank=True)),
                ('run_id', models.UUIDField(null=True)),
                ('fence', models.BigIntegerField(null=True)),
                ('sender', models.TextField(blank=True)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('ended_at', models.DateTimeField(null=True)),
                ('outcome', models.TextField(blank=True, choices=[('', 'No result recorded'), ('done', 'Receipt received'), ('unavailable', 'Not processed'), ('invalid', 'Refused'), ('denied', 'Not allowed'), ('stale', 'Out of date'), ('unknown', 'Outcome unknown')])),
                ('detail', models.TextField(blank=True)),
                ('data', models.JSONField(default=dict)),
                ('operation', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='attempts', to='orchestration.operation')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='operation',
            trigger=pgtrigger.compiler.Trigger(name='operation_keeps_its_intent', sql=pgtrigger.compiler.UpsertTriggerSql(condition='WHEN (OLD."key" IS DISTINCT FROM (NEW."key") OR OLD."intent" IS DISTINCT FROM (NEW."intent") OR OLD."payload" IS DISTINCT FROM (NEW."payload"))', func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;", hash='3d633d34b8f238557d2a4146ed311bf199c86e0b', operation='UPDATE', pgid='pgtrigger_operation_keeps_its_intent_c8d94', table='orchestration_operation', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='operation',
            trigger=pgtrigger.compiler.Trigger(name='operation_is_kept', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;", hash='dc97c7fcd5f034158d7ac023d4d9687ff2dc4f74', operation='DELETE', pgid='pgtrigger_operation_is_kept_527c1', table='orchestration_operation', when='BEFORE')),
        ),
        migrations.AddField(
            model_name='operationreceipt',
            name='operation',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='receipts', to='orchestration.operation'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('due_at__isnull', False)), fields=['due_at'], name='run_due'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['status', 'changed_at'], name='run_by_status'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('reference__gt', '')), fields=['reference'], name='run_reference'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('lock__gt', ''), models.Q(('status__in', ('done', 'failed', 'cancelled')), _negated=True)), fields=['lock', 'created_at'], name='run_queue_for_lock'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(condition=models.Q(('has_turn', True)), fields=('lock',), name='one_run_per_lock'),
        ),
        migrations.AddField(
            model_name='stop',
            name='by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddIndex(
            model_name='auditentry',
            index=models.Index(fields=['reference', 'id'], name='audit_by_reference'),
        ),
        migrations.AddIndex(
            model_name='auditentry',
            index=models.Index(condition=models.Q(('manual', True)), fields=['id'], name='audit_manual'),
        ),
        migrations.AddIndex(
            model_name='auditentry',
            index=models.Index(condition=models.Q(('manual', True)), fields=['actor', 'id'], name='audit_by_actor'),
        ),
        migrations.AddIndex(
            model_name='auditentry',
            index=django.contrib.postgres.indexes.GinIndex(models.Func(models.F('reference'), output_field=django.contrib.postgres.search.SearchVectorField(), template='(\n            to_tsvector(\'simple\', %(expressions)s || \' \' || translate(code, \'._\', \'  \'))\n            || jsonb_to_tsvector(\n                \'simple\', data - \'proposal\' - \'digest\' - \'operation\', \'"string"\'))'), condition=models.Q(('manual', True)), name='audit_words'),
        ),
        migrations.AddIndex(
            model_name='auditentry',
            index=models.Index(fields=['code', 'at'], name='audit_by_code'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='auditentry',
            trigger=pgtrigger.compiler.Trigger(name='append_only', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;", hash='fdb654292075f76bbde906e7ba927d7c1679ca0d', operation='UPDATE OR DELETE', pgid='pgtrigger_append_only_8bd16', table='orchestration_auditentry', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='lookup',
            trigger=pgtrigger.compiler.Trigger(name='append_only', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;", hash='16e710d33858c5056d9a5da306cb1bb4f92591d7', operation='UPDATE OR DELETE', pgid='pgtrigger_append_only_f25f7', table='orchestration_lookup', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='finding',
            trigger=pgtrigger.compiler.Trigger(name='append_only', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;", hash='e8fade3e30414e7404d39f0833e7cb5e5399ad64', operation='UPDATE OR DELETE', pgid='pgtrigger_append_only_92a46', table='orchestration_finding', when='BEFORE')),
        ),
        migrations.AddConstraint(
            model_name='attempt',
            constraint=models.UniqueConstraint(fields=('operation', 'number'), name='one_attempt_per_number'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='attempt',
            trigger=pgtrigger.compiler.Trigger(name='attempt_is_kept', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;", hash='5a7718eb96ca9a6d1b3fbdf924abbb7ee37ba608', operation='DELETE', pgid='pgtrigger_attempt_is_kept_9bc44', table='orchestration_attempt', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='attempt',
            trigger=pgtrigger.compiler.Trigger(name='attempt_ends_once', sql=pgtrigger.compiler.UpsertTriggerSql(condition="WHEN (OLD.outcome <> '' OR NEW.outcome = '')", func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;", hash='bc50aea094639d1af90935c3d80548bb33b6a4da', operation='UPDATE', pgid='pgtrigger_attempt_ends_once_79211', table='orchestration_attempt', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='attempt',
            trigger=pgtrigger.compiler.Trigger(name='attempt_keeps_its_start', sql=pgtrigger.compiler.UpsertTriggerSql(condition='WHEN (OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."operation_id" IS DISTINCT FROM (NEW."operation_id") OR OLD."number" IS DISTINCT FROM (NEW."number") OR OLD."approval_id" IS DISTINCT FROM (NEW."approval_id") OR OLD."run_id" IS DISTINCT FROM (NEW."run_id") OR OLD."fence" IS DISTINCT FROM (NEW."fence") OR OLD."sender" IS DISTINCT FROM (NEW."sender") OR OLD."started_at" IS DISTINCT FROM (NEW."started_at") OR OLD."due_at" IS DISTINCT FROM (NEW."due_at"))', func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;", hash='1c881c88e42684cc077fb1d2f096a1993b66bad7', operation='UPDATE', pgid='pgtrigger_attempt_keeps_its_start_b5e41', table='orchestration_attempt', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='operationreceipt',
            trigger=pgtrigger.compiler.Trigger(name='append_only', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;", hash='5ab8259c3daee440e5accf19a872aef9deb727f4', operation='UPDATE OR DELETE', pgid='pgtrigger_append_only_6696c', table='orchestration_operationreceipt', when='BEFORE')),
        ),
        migrations.AddConstraint(
            model_name='stop',
            constraint=models.UniqueConstraint(fields=('kind', 'name'), name='one_stop_per_target'),
        ),
    ]
