<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>{{ benchmark.name }}: errata</title>
<id>{{ feed_id("/errata/") }}</id>
<link rel="self" href="{{ to.published(benchmark, '/errata/feed.xml') or 'feed.xml' }}"/>
<link href="{{ to.published(benchmark, '/errata/') or './' }}"/>
<updated>{{ revisions[0].date if revisions else "1970-01-01" }}T00:00:00Z</updated>
<author><name>{{ benchmark.name }}</name></author>
{% for revision in revisions %}
{% set address = to.revision(revision.number) %}
<entry>
<title type="text">Revision {{ revision.number }}{{ " (" ~ revision.kind ~ ")" if revision.number > 1 }}: {{ revision.reason | shorten(100) }}</title>
<id>{{ feed_id(address) }}</id>
<link href="{{ to.published(benchmark, address) or '..' ~ address }}"/>
<updated>{{ revision.date }}T00:00:00Z</updated>
<summary type="text">{{ revision.reason }}
{% for change in revision.changes if change.kind == "edition-opened" %}
{{ change.after }}.
{% else %}
{{ "The truth and the rules are unchanged." if revision.kind == "update" else revision.changes | length | counted("change") ~ " to open cases and rules." }}
{% endfor %}{{ " Held truth changed." if revision.held_changed }}</summary>
</entry>
{% endfor %}
</feed>
