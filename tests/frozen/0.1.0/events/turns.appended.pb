š
acmekkkkkkkkkkkkkkkk 