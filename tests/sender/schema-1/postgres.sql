SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.api_keys (
    id text NOT NULL,
    hash text NOT NULL,
    space text NOT NULL,
    scopes text NOT NULL,
    created_at bigint NOT NULL,
    revoked_at bigint
);
CREATE TABLE public.attempts (
    endpoint_id text NOT NULL,
    id text NOT NULL,
    event_id text NOT NULL,
    created_at bigint NOT NULL,
    report text NOT NULL
);
CREATE TABLE public.deliveries (
    event_id text NOT NULL,
    endpoint_id text NOT NULL,
    correlation_id text NOT NULL,
    attempts bigint DEFAULT 0 NOT NULL,
    started_at bigint NOT NULL,
    due_at bigint,
    claim bigint
);
CREATE TABLE public.endpoint_health (
    endpoint_id text NOT NULL,
    period_start bigint NOT NULL,
    attempts bigint NOT NULL,
    successes bigint NOT NULL
);
CREATE TABLE public.endpoints (
    id text NOT NULL,
    space text NOT NULL,
    url text NOT NULL,
    description text NOT NULL,
    event_types text NOT NULL,
    scheme text NOT NULL,
    sealed_secrets text NOT NULL,
    created_at bigint NOT NULL,
    paused_at bigint,
    paused_reason text,
    paused_ms bigint DEFAULT 0 NOT NULL,
    deleted_at bigint
);
CREATE TABLE public.events (
    id text NOT NULL,
    space text NOT NULL,
    type text NOT NULL,
    created_at bigint NOT NULL,
    correlation_id text NOT NULL,
    idempotency_key text,
    only_endpoint_id text,
    data text NOT NULL
);
CREATE TABLE public.schema_migrations (
    version bigint NOT NULL,
    applied_at bigint NOT NULL
);
CREATE TABLE public.settings (
    name text NOT NULL,
    value text NOT NULL
);
INSERT INTO public.api_keys VALUES ('key_01a2e99c0cd874ec9ac3224a8a7b79f9', 'e68e363062d5c33abd5657fa890bf578ad06f2bbaeb8dea00ba9d51cc810e6c1', 'live:株式会社 A', 'org:manage,events:write', 1799215647960, NULL);
INSERT INTO public.api_keys VALUES ('key_01a2e99c0d6572d9a947a8a6ce79d97f', '9c3ebaf69424f8b3ced9d8a136f8ce38865d8ff63577d3814a53714777a07dc0', 'test:acme', 'events:write', 1799215648101, NULL);
INSERT INTO public.api_keys VALUES ('key_01a2e99c0d2270349dd1bba1ec3b707c', 'f0b353944d99489c1e50b6adf82fa39cd643a3b3fe278ff37804bd9d34eaca44', 'test:acme', 'org:manage,events:write', 1799215648034, 1799215648173);
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dcc74adb90565e6d910aa75', 'att_01a2e99c0e1b7778897f42815677de47', 'evt_01a2e99c0e0a708eb34b14c567e0c9af', 1799215648283, '{"attempt":1,"correlationId":"req_01a2e99c0e0a708eb34b14c4f1766841","url":"http://127.0.0.1:42319/healthy","statusCode":204,"error":null,"durationMs":6,"nextAttemptAt":null,"requestHeaders":[["webhook-id","evt_01a2e99c0e0a708eb34b14c567e0c9af"],["webhook-timestamp","1799215648"],["webhook-signature","v1,gMCWVX+751XZfuW77hXEYqDbGOfkf0KE6i41wdOwpog= v1,92DLZj8p/rcp6iH2hAUsC6lkMZ/2Rc5zucbnVFOeTM8="],["content-type","application/json"],["user-agent","BonaFide-Webhooks/1"],["x-correlation-id","req_01a2e99c0e0a708eb34b14c4f1766841"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dd877acb97c1f1f64325128', 'att_01a2e99c0e1c715eba0f1d8d2e85ea0b', 'evt_01a2e99c0e0a708eb34b14c567e0c9af', 1799215648284, '{"attempt":1,"correlationId":"req_01a2e99c0e0a708eb34b14c4f1766841","url":"http://127.0.0.1:42319/dead","statusCode":500,"error":"HTTP 500","durationMs":6,"nextAttemptAt":"2027-01-06T06:07:28.290Z","requestHeaders":[["X-Endorsed-Signature","t=1799215648,v1=afdc3d50725398d5f01e61510721ac7342b9195069e7fad1c4d1e71074793316"],["content-type","application/json"],["user-agent","Hookstamp-Webhooks/1"],["x-correlation-id","req_01a2e99c0e0a708eb34b14c4f1766841"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dcc74adb90565e6d910aa75', 'att_01a2e99c0e3f7294ac9a51f3f4bf57ba', 'evt_01a2e99c0e217293801380650feeb369', 1799215648319, '{"attempt":1,"correlationId":"req_01a2e99c0e2070839e63549a3dcb1a8e","url":"http://127.0.0.1:42319/healthy","statusCode":204,"error":null,"durationMs":4,"nextAttemptAt":null,"requestHeaders":[["webhook-id","evt_01a2e99c0e217293801380650feeb369"],["webhook-timestamp","1799215648"],["webhook-signature","v1,ZHgwjO0jT1S9DqUVxfkI/qlQI2A6IgRWtJG3HDMawPU= v1,zOdIvm53yT8pPH7r5v6fIVPujfWriydU8kboAsw/ieY="],["content-type","application/json"],["user-agent","BonaFide-Webhooks/1"],["x-correlation-id","req_01a2e99c0e2070839e63549a3dcb1a8e"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dde745698494eb9e1c8024d', 'att_01a2e99c0e407726a40f65ba6f9ceea7', 'evt_01a2e99c0e217293801380650feeb369', 1799215648320, '{"attempt":1,"correlationId":"req_01a2e99c0e2070839e63549a3dcb1a8e","url":"http://127.0.0.1:42319/gone","statusCode":410,"error":"HTTP 410: the endpoint is gone, so it has been paused","durationMs":10,"nextAttemptAt":null,"requestHeaders":[["webhook-id","evt_01a2e99c0e217293801380650feeb369"],["webhook-timestamp","1799215648"],["webhook-signature","v1,+H2+psId3Fini1nvkU8dluJQwqsFv0Ez7+fgO3c7jw0="],["content-type","application/json"],["user-agent","BonaFide-Webhooks/1"],["x-correlation-id","req_01a2e99c0e2070839e63549a3dcb1a8e"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dd877acb97c1f1f64325128', 'att_01a2e99c0e5076988c8b9dd7b14dcf7e', 'evt_01a2e99c0e0a708eb34b14c567e0c9af', 1799215648336, '{"attempt":2,"correlationId":"req_01a2e99c0e0a708eb34b14c4f1766841","url":"http://127.0.0.1:42319/dead","statusCode":500,"error":"HTTP 500","durationMs":1,"nextAttemptAt":"2027-01-06T06:07:28.337Z","requestHeaders":[["X-Endorsed-Signature","t=1799215648,v1=afdc3d50725398d5f01e61510721ac7342b9195069e7fad1c4d1e71074793316"],["content-type","application/json"],["user-agent","Hookstamp-Webhooks/1"],["x-correlation-id","req_01a2e99c0e0a708eb34b14c4f1766841"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dcc74adb90565e6d910aa75', 'att_01a2e99c0e5c77dbbbb7f0dfa4c79945', 'evt_01a2e99c0e4a717f97e1ef1d4e03dca3', 1799215648348, '{"attempt":1,"correlationId":"req_01a2e99c0e4a717f97e1ef1cbb9e527a","url":"http://127.0.0.1:42319/healthy","statusCode":204,"error":null,"durationMs":2,"nextAttemptAt":null,"requestHeaders":[["webhook-id","evt_01a2e99c0e4a717f97e1ef1d4e03dca3"],["webhook-timestamp","1799215648"],["webhook-signature","v1,H9DUXRnwVgSwON1iiCFYKPrD+pmrSkmO7TDL/gvS71A= v1,AdA8KsoQOJwFB8uScGHNB00kxr7eQRnHj35d6/CJ8l0="],["content-type","application/json"],["user-agent","BonaFide-Webhooks/1"],["x-correlation-id","req_01a2e99c0e4a717f97e1ef1cbb9e527a"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dd877acb97c1f1f64325128', 'att_01a2e99c0e68765481eaab85090f501e', 'evt_01a2e99c0e0a708eb34b14c567e0c9af', 1799215648360, '{"attempt":3,"correlationId":"req_01a2e99c0e0a708eb34b14c4f1766841","url":"http://127.0.0.1:42319/dead","statusCode":500,"error":"HTTP 500","durationMs":1,"nextAttemptAt":"2027-01-06T06:07:28.361Z","requestHeaders":[["X-Endorsed-Signature","t=1799215648,v1=afdc3d50725398d5f01e61510721ac7342b9195069e7fad1c4d1e71074793316"],["content-type","application/json"],["user-agent","Hookstamp-Webhooks/1"],["x-correlation-id","req_01a2e99c0e0a708eb34b14c4f1766841"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dcc74adb90565e6d910aa75', 'att_01a2e99c0e7572b8bc57c545a7945576', 'evt_01a2e99c0e5f76bb8a6316b39921262f', 1799215648373, '{"attempt":1,"correlationId":"req_01a2e99c0e5f76bb8a6316b24f3b5245","url":"http://127.0.0.1:42319/healthy","statusCode":204,"error":null,"durationMs":2,"nextAttemptAt":null,"requestHeaders":[["webhook-id","evt_01a2e99c0e5f76bb8a6316b39921262f"],["webhook-timestamp","1799215648"],["webhook-signature","v1,6ZRtx8e1MPlDl518XzDLGMbcMiNHlH8aoTpY+QdiIIQ= v1,PAHcaRL5Krtx1arFfVIdMm/Xtffe+uWactE4jws8X8o="],["content-type","application/json"],["user-agent","BonaFide-Webhooks/1"],["x-correlation-id","req_01a2e99c0e5f76bb8a6316b24f3b5245"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dd877acb97c1f1f64325128', 'att_01a2e99c0e7972afb4df2ccd815404d3', 'evt_01a2e99c0e0a708eb34b14c567e0c9af', 1799215648377, '{"attempt":4,"correlationId":"req_01a2e99c0e0a708eb34b14c4f1766841","url":"http://127.0.0.1:42319/dead","statusCode":500,"error":"HTTP 500","durationMs":3,"nextAttemptAt":"2027-01-06T06:07:28.384Z","requestHeaders":[["X-Endorsed-Signature","t=1799215648,v1=afdc3d50725398d5f01e61510721ac7342b9195069e7fad1c4d1e71074793316"],["content-type","application/json"],["user-agent","Hookstamp-Webhooks/1"],["x-correlation-id","req_01a2e99c0e0a708eb34b14c4f1766841"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dd877acb97c1f1f64325128', 'att_01a2e99c0e90755bbe30530b63ce4c0d', 'evt_01a2e99c0e0a708eb34b14c567e0c9af', 1799215648400, '{"attempt":5,"correlationId":"req_01a2e99c0e0a708eb34b14c4f1766841","url":"http://127.0.0.1:42319/dead","statusCode":500,"error":"HTTP 500","durationMs":1,"nextAttemptAt":"2027-01-06T06:07:28.422Z","requestHeaders":[["X-Endorsed-Signature","t=1799215648,v1=afdc3d50725398d5f01e61510721ac7342b9195069e7fad1c4d1e71074793316"],["content-type","application/json"],["user-agent","Hookstamp-Webhooks/1"],["x-correlation-id","req_01a2e99c0e0a708eb34b14c4f1766841"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dd877acb97c1f1f64325128', 'att_01a2e99c0eac7370b090567a37cf3156', 'evt_01a2e99c0e0a708eb34b14c567e0c9af', 1799215648428, '{"attempt":6,"correlationId":"req_01a2e99c0e0a708eb34b14c4f1766841","url":"http://127.0.0.1:42319/dead","statusCode":500,"error":"HTTP 500","durationMs":1,"nextAttemptAt":null,"requestHeaders":[["X-Endorsed-Signature","t=1799215648,v1=afdc3d50725398d5f01e61510721ac7342b9195069e7fad1c4d1e71074793316"],["content-type","application/json"],["user-agent","Hookstamp-Webhooks/1"],["x-correlation-id","req_01a2e99c0e0a708eb34b14c4f1766841"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0dcc74adb90565e6d910aa75', 'att_01a2e99c0fda7142add27e4c0b349f00', 'evt_01a2e99c0faa7042a4e19b9b96a73df7', 1799215648730, '{"attempt":1,"correlationId":"req_01a2e99c0f897222964239dc27f9993e","url":"http://127.0.0.1:42319/healthy","statusCode":204,"error":null,"durationMs":10,"nextAttemptAt":null,"requestHeaders":[["webhook-id","evt_01a2e99c0faa7042a4e19b9b96a73df7"],["webhook-timestamp","1799215648"],["webhook-signature","v1,/u107JGIeK+GWu8ImlQtU4B1li4UBdsbAVsATdJnUD0= v1,iki6eqY5QrLV0xjSsFfDEu2rGzI2vF1gpyTiYRWVZJY="],["content-type","application/json"],["user-agent","BonaFide-Webhooks/1"],["x-correlation-id","req_01a2e99c0f897222964239dc27f9993e"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.attempts VALUES ('ep_01a2e99c0de2774f832d9fd1c8f433c2', 'att_01a2e99c0fdb71e99d23e1e6378cf5bb', 'evt_01a2e99c0faa7042a4e19b9b96a73df7', 1799215648731, '{"attempt":1,"correlationId":"req_01a2e99c0f897222964239dc27f9993e","url":"http://127.0.0.1:42319/later","statusCode":429,"error":"HTTP 429","durationMs":13,"nextAttemptAt":"2027-01-06T08:54:07.745Z","requestHeaders":[["webhook-id","evt_01a2e99c0faa7042a4e19b9b96a73df7"],["webhook-timestamp","1799215648"],["webhook-signature","v1,DpIpBrydGqbYIPvkPKxonbVPKKrF7UQAnYrOs6ISBec="],["content-type","application/json"],["user-agent","Hookstamp-Webhooks/1"],["x-correlation-id","req_01a2e99c0f897222964239dc27f9993e"]],"responseHeaders":[["server","BaseHTTP Python/3.15.1"],["date","Wed, 06 Jan 2027 06:07:28 GMT"],["content-length","0"],["retry-after","9999"]],"responseBody":"","responseTruncated":false}');
INSERT INTO public.deliveries VALUES ('evt_01a2e99c0e4a717f97e1ef1d4e03dca3', 'ep_01a2e99c0deb713294f35f64f365a706', 'req_01a2e99c0e4a717f97e1ef1cbb9e527a', 0, 1799215648235, 1799215648330, NULL);
INSERT INTO public.deliveries VALUES ('evt_01a2e99c0e217293801380650feeb369', 'ep_01a2e99c0dde745698494eb9e1c8024d', 'req_01a2e99c0e2070839e63549a3dcb1a8e', 0, 1799215648289, 1799215648320, NULL);
INSERT INTO public.deliveries VALUES ('evt_01a2e99c0e5f76bb8a6316b39921262f', 'ep_01a2e99c0deb713294f35f64f365a706', 'req_01a2e99c0e5f76bb8a6316b24f3b5245', 0, 1799215648235, 1799215648351, NULL);
INSERT INTO public.deliveries VALUES ('evt_01a2e99c0e0a708eb34b14c567e0c9af', 'ep_01a2e99c0dd877acb97c1f1f64325128', 'req_01a2e99c0e0a708eb34b14c4f1766841', 6, 1799189188290, NULL, NULL);
INSERT INTO public.deliveries VALUES ('evt_01a2e99c0faa7042a4e19b9b96a73df7', 'ep_01a2e99c0de2774f832d9fd1c8f433c2', 'req_01a2e99c0f897222964239dc27f9993e', 1, 1799215648682, 1799225647745, NULL);
INSERT INTO public.endpoint_health VALUES ('ep_01a2e99c0dde745698494eb9e1c8024d', 1799215500000, 1, 0);
INSERT INTO public.endpoint_health VALUES ('ep_01a2e99c0dd877acb97c1f1f64325128', 1799215500000, 6, 0);
INSERT INTO public.endpoint_health VALUES ('ep_01a2e99c0dcc74adb90565e6d910aa75', 1799215500000, 5, 5);
INSERT INTO public.endpoint_health VALUES ('ep_01a2e99c0de2774f832d9fd1c8f433c2', 1799215500000, 1, 0);
INSERT INTO public.endpoints VALUES ('ep_01a2e99c0dd877acb97c1f1f64325128', 'live:株式会社 A', 'http://127.0.0.1:42319/dead', '', '["dead","dead"]', 'endorsed-sign', 'bIL1Z4aq0PFaQZxtaoVZC9rpHG0GoBs5De3L3ujGsZH6p6vXw+8d/pRT1TpfJMYFo6YyqUSqAuEbZ94o9aneWlwvBRaIHhN9GIrgZtXyJW69Ok5bFzk7vzgbwS6BiKEPAJCdLXc/USLvpyLFau+uPledIZsr', 1799215648217, NULL, NULL, 0, NULL);
INSERT INTO public.endpoints VALUES ('ep_01a2e99c0de2774f832d9fd1c8f433c2', 'live:株式会社 A', 'http://127.0.0.1:42319/later', '', '["later"]', 'standard', 'yiQUe0iBRzHIM6F5JEy/mtuuJ7dmS7ALzYEJT1/1ZbBRvaRT/rhiwFGPDZcwz51VECdRjFh0tR01Piu8INXz9pqb99agQlu1fJ7vb9R6ZA02dZI0pkMx5O/9uJA+OAazpBBZFMsK0ahKOwUVdqBJw/7uVd/C', 1799215648226, NULL, NULL, 0, NULL);
INSERT INTO public.endpoints VALUES ('ep_01a2e99c0deb713294f35f64f365a706', 'live:株式会社 A', 'http://127.0.0.1:42319/paused', '', '["waits","署名"]', 'bona-fide', 'spjdJkSd+Cc5dL4uZrAOzyz4faJn+u76yoOvB+E1/A0RU57XWfo4S442nKccoNd/O7mf98lA/j+fCFbU3X7XP7LnCip99x6j42w2flQBAp5EKKVTrlADxiTrSVHApp7v5+FAZZgK9RuNCHl2dgQ7zhxn/TtE', 1799215648235, 1799215648235, 'manual', 0, NULL);
INSERT INTO public.endpoints VALUES ('ep_01a2e99c0dcc74adb90565e6d910aa75', 'live:株式会社 A', 'http://127.0.0.1:42319/healthy', '本番', '[]', 'bona-fide', 'o6fgCo8lM2y+XXnu1c9FoCOJiGdPe7/x66ehyyY66x8cURHhMTsOx4aABWG5L/n84+WVgavdNcw6FcjTtbPXmELIn36RwPhxVYghcRJcq29b8mL+HlTlp95dbM+3l96zkWmUhR9WFh1Z5QrKebTCeYLKZgxrL5GoHJf9lvWOECUzoHLHjNbQIPLhaIX5Gq3kBFGiRW+pqmi1C2eZH6q4iH00Cki9+9GGt+5W9BOWKBLm5yJPSQhdCjA=', 1799215648205, NULL, NULL, 0, NULL);
INSERT INTO public.endpoints VALUES ('ep_01a2e99c0dde745698494eb9e1c8024d', 'live:株式会社 A', 'http://127.0.0.1:42319/gone', '', '["gone"]', 'bona-fide', 'iLZSTV9MQ0ZkpeXwVQItYUUnrzivwkq0QNdaVa+Oy8dtPX+D1NymQNz/xHNgjRwwS9uoV0D4aufDY27Muolhv5n0dry6jy7DCMZ275nYQmTeu/aTocpgZCEO+cIoOdoq5aqcM+XfhENFKloP9jc+dlVFEgy5', 1799215648222, 1799215648342, 'gone', 0, NULL);
INSERT INTO public.endpoints VALUES ('ep_01a2e99c0df2723f9fa1e61293ab87a3', 'live:株式会社 A', 'http://127.0.0.1:42319/deleted', '', '[]', 'bona-fide', '', 1799215648242, 1799215648242, 'manual', 0, 1799215648383);
INSERT INTO public.events VALUES ('evt_01a2e99c0e0a708eb34b14c567e0c9af', 'live:株式会社 A', 'dead', 1799215648266, 'req_01a2e99c0e0a708eb34b14c4f1766841', '0', NULL, '{"n": 0}');
INSERT INTO public.events VALUES ('evt_01a2e99c0e217293801380650feeb369', 'live:株式会社 A', 'gone', 1799215648289, 'req_01a2e99c0e2070839e63549a3dcb1a8e', '1', NULL, '{"n": 1}');
INSERT INTO public.events VALUES ('evt_01a2e99c0e4a717f97e1ef1d4e03dca3', 'live:株式会社 A', 'waits', 1799215648330, 'req_01a2e99c0e4a717f97e1ef1cbb9e527a', '2', NULL, '{"n": 2}');
INSERT INTO public.events VALUES ('evt_01a2e99c0e5f76bb8a6316b39921262f', 'live:株式会社 A', '署名', 1799215648351, 'req_01a2e99c0e5f76bb8a6316b24f3b5245', '3', NULL, '{"n": 3}');
INSERT INTO public.events VALUES ('evt_01a2e99c0faa7042a4e19b9b96a73df7', 'live:株式会社 A', 'later', 1799215648682, 'req_01a2e99c0f897222964239dc27f9993e', NULL, NULL, '{}');
INSERT INTO public.schema_migrations VALUES (1, 1799215647801);
INSERT INTO public.settings VALUES ('master_key_check', 'rhGQLQaCdti9fKmE2yNIK47klUU/z4hsL36wWlU7Onua7T9a3SR+Eg==');
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (endpoint_id, id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (event_id, endpoint_id);
ALTER TABLE ONLY public.endpoint_health
    ADD CONSTRAINT endpoint_health_pkey PRIMARY KEY (endpoint_id, period_start);
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
CREATE INDEX attempts_by_event ON public.attempts USING btree (event_id);
CREATE INDEX deliveries_dead ON public.deliveries USING btree (endpoint_id, event_id) WHERE (due_at IS NULL);
CREATE INDEX deliveries_waiting ON public.deliveries USING btree (endpoint_id, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX endpoints_by_space ON public.endpoints USING btree (space, id);
CREATE UNIQUE INDEX events_by_idempotency_key ON public.events USING btree (space, idempotency_key) WHERE (idempotency_key IS NOT NULL);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_event_id_fkey FOREIGN KEY (event_id) REFERENCES public.events(id);
