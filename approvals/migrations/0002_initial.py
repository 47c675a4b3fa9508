import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0001_initial'),
        ('orchestration', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Reconciliation',
            fields=[
            ],
            options={
                'verbose_name': 'unknown outcome',
                'verbose_name_plural': 'reconciliation queue',
                'proxy': True,
                'default_permissions': (),
                'indexes': [],
                'constraints': [],
            },
            bases=('orchestration.operation',),
        ),
        migrations.AddField(
            model_name='decision',
            name='actor',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='decision',
            name='on_behalf_of',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='decision',
            name='subject',
            field=models.ForeignKey(db_constraint=False, db_index=False, editable=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='notice',
            name='user',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='policyversion',
            name='author',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('proposal', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, serialize=False, to='approvals.proposal')),
                ('status', models.TextField(choices=[('open', 'Awaiting review'), ('approved', 'Approved'), ('rejected', 'Rejected'), ('changes_requested', 'Changes requested'), ('withdrawn', 'Approval withdrawn'), ('lapsed', 'Approval lapsed'), ('void', 'No longer current')], default='open')),
                ('why', models.TextField(blank=True)),
                ('comment', models.TextField(blank=True)),
                ('conditions', models.JSONField(default=dict)),
                ('approvals', models.JSONField(default=list)),
                ('automatic', models.BooleanField(default=False)),
                ('policy_version', models.PositiveIntegerField(default=0)),
                ('demands', models.TextField(blank=True)),
                ('needed', models.PositiveSmallIntegerField(default=1)),
                ('waiting_on', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None)),
                ('reviewers', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None)),
                ('makeshift', models.BooleanField(default=False)),
                ('assigned', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None)),
                ('escalated_at', models.DateTimeField(null=True)),
                ('reminded_at', models.DateTimeField(null=True)),
                ('opened_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('urgent_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('closed_at', models.DateTimeField(null=True)),
                ('expires_at', models.DateTimeField(null=True)),
                ('committed_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name='proposal',
            name='requester',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='proposal',
            name='subject',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='decision',
            name='proposal',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='decisions', to='approvals.proposal'),
        ),
        migrations.AddField(
            model_name='standin',
            name='deputy',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='standin',
            name='principal',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddIndex(
            model_name='notice',
            index=models.Index(fields=['user', '-id'], name='notice_by_user'),
        ),
        migrations.AddIndex(
            model_name='notice',
            index=models.Index(condition=models.Q(('read_at', None)), fields=['user'], name='notice_unread'),
        ),
        migrations.AddIndex(
            model_name='notice',
            index=models.Index(condition=models.Q(('mail_due', True)), fields=['user'], name='notice_to_mail'),
        ),
        migrations.AddIndex(
            model_name='notice',
            index=models.Index(condition=models.Q(('mailed_at__isnull', False)), fields=['mailed_at'], name='notice_mailed'),
        ),
        migrations.AddIndex(
            model_name='notice',
            index=models.Index(condition=models.Q(('asks_about__isnull', False), ('read_at', None)), fields=['asks_about'], name='notice_still_asking'),
        ),
        migrations.AddConstraint(
            model_name='notice',
            constraint=models.UniqueConstraint(condition=models.Q(('once__isnull', False)), fields=('user', 'once'), name='notice_given_once'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='policyversion',
            trigger=pgtrigger.compiler.Trigger(name='append_only', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;", hash='ba873cf85d1c69acadfda9ce29e43a2e10e89d61', operation='UPDATE OR DELETE', pgid='pgtrigger_append_only_7b1f2', table='approvals_policyversion', when='BEFORE')),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(condition=models.Q(('status', 'open')), fields=['urgent_at'], name='review_open'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(condition=models.Q(('committed_at__isnull', True), ('status', 'approved')), fields=['expires_at'], name='review_unused'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(fields=['closed_at'], name='review_by_closing'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=django.contrib.postgres.indexes.GinIndex(fields=['reviewers'], name='review_by_reviewer'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='review',
            trigger=pgtrigger.compiler.Trigger(name='approved_needs_decisions', sql=pgtrigger.compiler.UpsertTriggerSql(condition="WHEN (NEW.status = 'approved')", func="\n                    IF (\n                        SELECT bool_and(verdict = 'approve')\n                           AND (count(*) >= NEW.needed OR bool_or(actor_id IS NULL))\n                        FROM approvals_decision WHERE proposal_id = NEW.proposal_id\n                    ) IS NOT TRUE THEN\n                        RAISE check_violation USING MESSAGE = 'An approval needs its decisions';\n                    END IF;\n                    RETURN NULL;\n                ", hash='3afdd260e01977c186b4ec81bad6b640b57cd988', operation='INSERT OR UPDATE', pgid='pgtrigger_approved_needs_decisions_197fa', table='approvals_review', when='AFTER')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='review',
            trigger=pgtrigger.compiler.Trigger(name='never_reopened', sql=pgtrigger.compiler.UpsertTriggerSql(condition="WHEN (NEW.proposal_id <> OLD.proposal_id OR NEW.status <> OLD.status AND OLD.status <> 'open' AND NEW.status IN ('open', 'approved'))", func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;", hash='0c1e535f1267e8464f844da974c8a73510a16a7d', operation='UPDATE', pgid='pgtrigger_never_reopened_53c1c', table='approvals_review', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='review',
            trigger=pgtrigger.compiler.Trigger(name='review_is_kept', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;", hash='51d5e87fd57cb3e47f0d4af8aa1f340d59479f2a', operation='DELETE', pgid='pgtrigger_review_is_kept_8d72a', table='approvals_review', when='BEFORE')),
        ),
        migrations.CreateModel(
            name='Reapproval',
            fields=[
            ],
            options={
                'verbose_name': 're-approval',
                'verbose_name_plural': 're-approval queue',
                'proxy': True,
                'default_permissions': (),
                'indexes': [],
                'constraints': [],
            },
            bases=('approvals.review',),
        ),
        migrations.AddIndex(
            model_name='proposal',
            index=models.Index(fields=['-created_at', '-id'], name='proposal_newest'),
        ),
        migrations.AddConstraint(
            model_name='proposal',
            constraint=models.UniqueConstraint(fields=('reference', 'version'), name='one_row_per_version'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='proposal',
            trigger=pgtrigger.compiler.Trigger(name='append_only', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;", hash='bd6b420f878966e0e29d87c88a943775604b167f', operation='UPDATE OR DELETE', pgid='pgtrigger_append_only_0dd8f', table='approvals_proposal', when='BEFORE')),
        ),
        migrations.AddIndex(
            model_name='decision',
            index=models.Index(fields=['actor', '-created_at', '-id'], name='decision_newest_by_actor'),
        ),
        migrations.AddIndex(
            model_name='decision',
            index=models.Index(fields=['-created_at', '-id'], name='decision_newest'),
        ),
        migrations.AddConstraint(
            model_name='decision',
            constraint=models.UniqueConstraint(condition=models.Q(('verdict', 'withdraw'), _negated=True), fields=('proposal', 'actor'), name='one_decision_per_reviewer'),
        ),
        migrations.AddConstraint(
            model_name='decision',
            constraint=models.CheckConstraint(condition=models.Q(('verdict__in', ['approve', 'reject', 'request_changes', 'withdraw'])), name='known_verdict'),
        ),
        migrations.AddConstraint(
            model_name='decision',
            constraint=models.CheckConstraint(condition=models.Q(('actor__isnull', False), models.Q(('policy_version__gt', 0), ('verdict', 'approve')), _connector='OR'), name='only_a_policy_decides_unnamed'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='decision',
            trigger=pgtrigger.compiler.Trigger(name='append_only', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;", hash='d7bfbe13cfe8daf3c42d7e2f56ce0935c59438c8', operation='UPDATE OR DELETE', pgid='pgtrigger_append_only_cd8c6', table='approvals_decision', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='decision',
            trigger=pgtrigger.compiler.Trigger(name='searchable', sql=pgtrigger.compiler.UpsertTriggerSql(func="\n                    SELECT title || ' ' || reference, subject_id INTO NEW.about, NEW.subject_id\n                    FROM approvals_proposal WHERE id = NEW.proposal_id;\n                    RETURN NEW;\n                ", hash='aa8b73f35a8ce95195dc39a8391532dfc4a26656', operation='INSERT', pgid='pgtrigger_searchable_db87c', table='approvals_decision', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='decision',
            trigger=pgtrigger.compiler.Trigger(name='bound_and_impartial', sql=pgtrigger.compiler.UpsertTriggerSql(declare='DECLARE seen record;', func="\n                    SELECT digest, parties || requester_id::text || subject_id::text AS parties\n                    INTO seen FROM approvals_proposal WHERE id = NEW.proposal_id;\n                    IF seen.digest IS DISTINCT FROM NEW.digest THEN\n                        RAISE check_violation USING\n                            MESSAGE = 'A decision carries the digest of its proposal';\n                    END IF;\n                    IF NEW.verdict = 'approve'\n                       AND seen.parties && ARRAY[NEW.actor_id::text, NEW.on_behalf_of_id::text] THEN\n                        RAISE check_violation USING MESSAGE = 'Nobody approves their own proposal';\n                    END IF;\n                    RETURN NULL;\n                ", hash='1900ec0f17e244590f5ccb8f341507f8d99c5b5b', operation='INSERT', pgid='pgtrigger_bound_and_impartial_b1b77', table='approvals_decision', when='AFTER')),
        ),
        migrations.AddConstraint(
            model_name='standin',
            constraint=models.CheckConstraint(condition=models.Q(('starts_at__lt', models.F('ends_at'))), name='stand_in_period'),
        ),
        migrations.AddConstraint(
            model_name='standin',
            constraint=models.CheckConstraint(condition=models.Q(('principal', models.F('deputy')), _negated=True), name='stand_in_for_other'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='standin',
            trigger=pgtrigger.compiler.Trigger(name='keeps_its_terms', sql=pgtrigger.compiler.UpsertTriggerSql(condition='WHEN (OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."principal_id" IS DISTINCT FROM (NEW."principal_id") OR OLD."deputy_id" IS DISTINCT FROM (NEW."deputy_id") OR OLD."starts_at" IS DISTINCT FROM (NEW."starts_at") OR OLD."ends_at" IS DISTINCT FROM (NEW."ends_at"))', func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;", hash='17ea9fdb41cc5dd1d9beac19dc4db61c38e46021', operation='UPDATE', pgid='pgtrigger_keeps_its_terms_4c07f', table='approvals_standin', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='standin',
            trigger=pgtrigger.compiler.Trigger(name='stand_in_is_kept', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;", hash='6018a10eb7f94b6b8f999ea2b3d2d84a8aead98e', operation='DELETE', pgid='pgtrigger_stand_in_is_kept_88251', table='approvals_standin', when='BEFORE')),
        ),
    ]
